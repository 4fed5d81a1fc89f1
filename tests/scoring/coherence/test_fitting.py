import json
import random

import numpy as np
import pytest

from dialog_latent.commands.main import main
from dialog_latent.errors import UserError
from dialog_latent.scoring.coherence.association import Association
from dialog_latent.scoring.coherence.fitting import Preferences, fit_weights, win_rates
from dialog_latent.scoring.coherence.judge import load_judge
from dialog_latent.scoring.coherence.negatives import Contrast
from dialog_latent.scoring.coherence.ratings import Rated, read_ratings

ANSWERS = {"hunger": "brot", "durst": "wasser", "kalt": "mantel", "müde": "bett", "krank": "arzt"}


def test_weights_recover_what_people_rated_by():
    table = np.random.default_rng(0).normal(size=(300, 3)) * [1, 100, 1]
    rated = [Rated(("",), "", (), score) for score in table @ [2, -0.01, 0]]
    weights = fit_weights([Preferences.of_ratings(lambda *_: table, rated, seed=0)])
    assert weights / weights[0] * [1, 100, 1] == pytest.approx([1, -0.5, 0], abs=0.08)


def test_every_pair_counts_and_a_tie_is_no_win():
    probes = [
        Contrast(("?",), ["aaa", "a"], [("short", "aa"), ("long", "aaaa")]),
        Contrast(("?",), ["aa"], [("short", "a"), ("short", "bb")]),
    ]
    rates = win_rates(lambda _, replies: np.array(list(map(len, replies))), probes)
    assert rates == {"long": 0, "short": 0.5}


def test_association_links_characters_of_an_unspaced_script():
    association = Association.learn(["我饿了", "我渴了"] * 9, ["你吃饭", "你喝水"] * 9, seed=0)
    right, wrong, unknown = association(["饿"] * 3, ["饭", "水", "x"])
    assert right > unknown == pytest.approx(0, abs=0.5) and right > wrong


def write_corpus(path, dialogs):
    rng = random.Random(0)
    lines = [
        json.dumps(
            {
                "turns": [
                    f"Ich weiß nicht, was ich tun soll: {need} {number}",
                    f"Dann hilft dir ein {ANSWERS[need]}",
                ]
            }
        )
        for number, need in enumerate(rng.choices(list(ANSWERS), k=dialogs))
    ]
    path.write_text("\n".join(lines))
    return str(path)


def test_the_command_learns_a_language_that_its_models_do_not_know(gpt2, tmp_path, capsys):
    data, folder = write_corpus(tmp_path / "chats.jsonl", 200), tmp_path / "judge"
    models = ["--language-model", str(gpt2), "--encoder", str(gpt2)]
    assert main(["judge", data, "-s", str(folder), "--contexts", "30", *models]) == 0
    assert "the true reply beats" in capsys.readouterr().out

    judge = load_judge(folder)
    replies = [f"Dann hilft dir ein {answer}" for answer in ANSWERS.values()]
    best = [
        judge([[f"Ich weiß nicht, was ich tun soll: {need}"]] * 5, replies).argmax()
        for need in ANSWERS
    ]
    assert best == [0, 1, 2, 3, 4] and judge.language == "de"
    assert judge.weights["repetition"] < 0

    saved = (folder / "judge.json").read_bytes()
    assert main(["judge", data, "-s", str(folder), *models]) == 1
    assert "already holds" in capsys.readouterr().err
    assert (folder / "judge.json").read_bytes() == saved


def test_the_command_refuses_too_few_dialogs(tmp_path, capsys):
    assert main(["judge", write_corpus(tmp_path / "a.jsonl", 8), "-s", str(tmp_path / "j")]) == 1
    assert "needs 10 different training dialogs" in capsys.readouterr().err


def test_ratings_are_read_as_saved_on_windows(tmp_path):
    lines = [
        '{"context": "Hi", "response": "", "score": 1, "reference": null}',
        '{"context": ["A", "B"], "response": "C", "score": 2.5, "reference": "D"}',
    ]
    (tmp_path / "a.jsonl").write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    assert read_ratings(tmp_path / "a.jsonl") == [
        Rated(("Hi",), "", (), 1),
        Rated(("A", "B"), "C", ("D",), 2.5),
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"score": "high"}, "line 1: .*finite number"),
        ({"score": float("nan")}, "line 1: .*finite number"),
        ({"context": [1]}, "line 1: .*list of strings"),
        ({"response": None}, 'line 1: .*"response"'),
        ({}, "two replies with different scores"),
    ],
)
def test_bad_ratings_are_named(tmp_path, change, message):
    path = tmp_path / "a.jsonl"
    path.write_text(json.dumps({"context": "Hi", "response": "Ho", "score": 1} | change))
    with pytest.raises(UserError, match=message):
        read_ratings(path)
