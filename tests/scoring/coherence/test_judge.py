import json

import pytest

from dialog_latent.errors import UserError
from dialog_latent.scoring.coherence.judge import load_judge

CONTEXTS = [["Hi.", "How are you?"], ["Where is it?"], ["Hi.", "How are you?"], ["Tea?"]]
REPLIES = ["Fine, thanks.", "Over there.", "Tired.", "Yes, please."]


def test_a_score_depends_on_neither_order_nor_company(judge):
    together = judge(CONTEXTS, REPLIES)
    assert len(set(together)) == 4 and ((together > 0) & (together < 1)).all()
    assert judge(CONTEXTS[::-1], REPLIES[::-1])[::-1] == pytest.approx(together, abs=1e-9)
    assert judge(CONTEXTS[:1], REPLIES[:1]) == pytest.approx(together[:1], abs=0.02)


def test_earlier_turns_count(judge):
    first, second = judge([["I am ill.", "Why?"], ["I am rich.", "Why?"]], ["Luck."] * 2)
    assert first != second


def test_replies_without_words_score_zero_and_load_no_model():
    judge = load_judge()
    judge.features.language_model = judge.features.encoder = "/nowhere"
    assert judge([["Hi."]] * 3, ["", " ", "?!"]).tolist() == [0, 0, 0]
    assert len(judge([], [])) == 0


def test_a_saved_judge_is_the_same_and_its_signature_follows_its_weights(judge, tmp_path):
    judge.save(tmp_path)
    loaded = load_judge(tmp_path)
    assert (loaded.weights, loaded.bias, loaded.language) == (judge.weights, judge.bias, "en")
    assert loaded.signature == judge.signature and "/" not in judge.signature
    loaded.weights["echo"] += 1
    assert loaded.signature != judge.signature


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "another version"),
        ({"weights": []}, "damaged"),
        ({"weights": {"pmi": 1}}, "a finite weight for each"),
        ({"bias": float("nan")}, "a finite weight for each"),
        ({"weights": {"association": 1}}, "association.npz: missing or damaged"),
    ],
)
def test_a_damaged_judge_is_named(judge, tmp_path, change, message):
    judge.save(tmp_path)
    path = tmp_path / "judge.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(UserError, match=message):
        load_judge(tmp_path)


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(UserError, match="not a folder that `dialog-latent judge` wrote"):
        load_judge(tmp_path)
