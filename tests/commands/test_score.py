import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dialog_latent.commands.main import main

ROOT = Path(__file__).parents[2]
REPLIES = ROOT / "fixtures" / "scoring" / "replies.jsonl"
LINES = [json.loads(line) for line in REPLIES.read_text(encoding="utf-8").splitlines()]
CHEAP = ["--metrics", "paper_bleu,bleu,diversity,ppl,keyword_relevance,echo"]


@pytest.fixture
def score(capsys):
    def run(*arguments):
        assert main(["score", "--json", *CHEAP, *map(str, arguments)]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def write(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def test_another_systems_file(score):
    result = score(REPLIES)
    assert result["echo"] == pytest.approx(1 / 19)
    low, high = result["intervals"]["bleu_hm"]
    assert low < result["bleu_hm"] < high
    assert list(result["floors"]) == ["random_reference", "constant", "echoed", "shuffled"]
    assert "ppl" not in result
    assert list(result["missing"]) == ["ppl"]
    assert re.search(r"replies:1-3@\w+\|cleaning:readable", result["signature"])
    assert "decoding:unknown|seed:unknown" in result["signature"]


def test_the_order_of_lines_changes_nothing(score, tmp_path):
    assert score(write(tmp_path / "reversed.jsonl", LINES[::-1])) == score(REPLIES)


def test_training_data_gives_ppl_and_the_random_floor(score):
    result = score(REPLIES, "--train", ROOT / "dialog_latent" / "corpora" / "sample" / "train.txt")
    assert result["ppl"] > result["floors"]["random_training"]["ppl"] > 1


def test_settings_give_the_cleaning_unless_it_is_overridden(score, tmp_path):
    settings = {"cleaning": "paper", "decoding": "greedy", "seed": 13}
    path = write(tmp_path / "ours.jsonl", [{**line, "settings": settings} for line in LINES])
    assert score(path)["asl"] == score(REPLIES, "--cleaning", "paper")["asl"]
    assert "decoding:greedy|seed:13" in score(path)["signature"]
    assert "cleaning:wordpunct" in score(path, "--cleaning", "wordpunct")["signature"]


def test_paired_test(score, tmp_path):
    perfect = [{**line, "responses": line["references"][:1]} for line in LINES[::-1]]
    path = write(tmp_path / "perfect.jsonl", perfect)
    test = score(path, "--against", REPLIES, "--max-responses", 1)["against"]["differences"]
    assert test["bleu_avg"]["difference"] > 0.5
    assert test["bleu_avg"]["p"] < 0.05


def test_the_same_replies_tie_under_two_cleanings_in_either_order(score, tmp_path):
    def system(cleaning, reply):
        line = {
            "references": "It's late, isn't it?",
            "responses": reply,
            "settings": {"cleaning": cleaning},
        }
        return write(tmp_path / f"{cleaning}.jsonl", [{**line, "context": c} for c in "abcd"])

    paths = system("paper", "its late , isnt it ?"), system("readable", "It's late, isn't it?")
    for first, second in (paths, paths[::-1]):
        result = score(first, "--against", second)
        assert result["bleu_avg"] == 1
        assert {test["p"] for test in result["against"]["differences"].values()} == {1}


def test_unequal_reply_counts_are_evened_out(score, tmp_path):
    def system(name, counts):
        lines = [
            {"context": f"{context}?", "references": "Yes.", "responses": ["Yes."] * count}
            for context, count in zip("abcde", counts, strict=True)
        ]
        return write(tmp_path / name, lines)

    many, few = system("many.jsonl", [1, 4, 4, 4, 4]), system("few.jsonl", [4, 1, 1, 1, 1])
    against = score(many, "--against", few)["against"]
    assert {test["difference"] for test in against["differences"].values()} == {0}
    assert "number of replies" in against["notes"][0]


def test_plain_text_files_score_like_a_replies_file(score, tmp_path):
    columns = {
        "src": ["Hi. __eou__ Tea?", "Late?", "Why?"],
        "ref1": ["Yes, please.", "A bit.", "No idea."],
        "ref2": ["No.", "", "Who knows?"],
        "hyp": ["Yes.", "", "No idea at all."],
    }
    for name, lines in columns.items():
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    lines = [
        {"context": context.split(" __eou__ "), "references": references, "responses": reply}
        for context, *references, reply in zip(*columns.values(), strict=True)
    ]
    src, ref1, ref2, hyp = (tmp_path / name for name in columns)
    plain = ["--responses", hyp, "--references", ref1, ref2, "--contexts", src]
    assert score(*plain) == score(write(tmp_path / "same.jsonl", lines))
    assert score(*plain, "--against", ref1)["against"]["differences"]["bleu_avg"]["difference"] < 0

    alone = score("--responses", hyp, "--against", hyp)
    assert alone["asl"] == pytest.approx(7 / 3) and "bleu_avg" not in alone
    assert (alone["missing"]["bleu_avg"], alone["missing"]["echo"]) == (
        "needs references",
        "needs contexts",
    )


def test_per_reply_repeats_each_line_in_order(score, tmp_path):
    lines = [
        {"id": 7, "context": "Why tea?", "responses": ["Why tea?", "I like it."]},
        {"id": 3, "context": "Late?", "references": "A bit.", "responses": "A bit."},
        {"id": 5, "context": "And?", "responses": []},
    ]
    output = tmp_path / "scored.jsonl"
    score(write(tmp_path / "in.jsonl", lines), "--metrics", "echo,rouge_l", "--per-reply", output)
    scores = [
        {"echo": [1, 0], "rouge_l": [None, None]},
        {"echo": [0], "rouge_l": [1]},
        {"echo": [], "rouge_l": []},
    ]
    expected = [{**line, "scores": own} for line, own in zip(lines, scores, strict=True)]
    assert list(map(json.loads, output.read_text().splitlines())) == expected


def test_a_run_folder_gives_a_small_record_without_text_or_paths(score, tmp_path):
    folder = tmp_path / "my_run"
    folder.mkdir()
    write(folder / "replies.jsonl", [{**line, "settings": {"cleaning": "paper"}} for line in LINES])
    write(folder / "metrics.json", [{"training_duration": "1 day, 0:01:02.5"}])
    for epoch in range(150):
        metrics = {f"validation_measure_{i}": 1 / (epoch + i + 3) for i in range(40)}
        extra = {"training_loss": float("nan"), "training_worker_0_memory_MB": 9, "epoch": epoch}
        write(folder / f"metrics_epoch_{epoch}.json", [{**metrics, **extra}])
    shutil.copy(ROOT / "fixtures/format1/archives/paper_vae_m.tar.gz", folder / "model.tar.gz")

    path = tmp_path / "records" / "run.json"
    result = score(folder, "--record", path, "--hardware", "2 cores")
    text = path.read_text()
    record = json.loads(text)
    assert record["metrics"]["ppl"] == result["ppl"]
    assert (record["name"], record["training_seconds"]) == ("my_run", 86462.5)
    assert len(record["curves"]) == 40
    assert record["curves"]["validation_measure_0"][-1] == [149, 0.006579]
    assert len(text) < 30_000
    assert "coffee" not in text
    assert str(tmp_path) not in text
    assert "ppl" in score(folder, "--cleaning", "readable")["missing"]


def test_only_empty_replies(score, tmp_path):
    result = score(write(tmp_path / "mute.jsonl", [{**LINES[0], "responses": []}]))
    assert result["paper_bleu_hm"] == result["asl"] == 0
    assert {"intra_1", "inter_2", "ttr"} <= result["missing"].keys()


def test_mistakes_get_one_line(tmp_path, capsys):
    replies = shutil.copy(REPLIES, tmp_path / "replies.json")
    lines = shutil.copy(REPLIES, tmp_path / "lines.jsonl")
    for arguments, message in [
        ([tmp_path], "has no replies.jsonl"),
        ([tmp_path / "absent.jsonl"], "absent.jsonl"),
        ([replies, "--record", replies], "would overwrite"),
        ([lines, "--per-reply", lines], "would overwrite"),
        ([lines, "--per-reply", tmp_path / "out.jsonl", "--metrics", "ppl"], "needs training data"),
        ([], "give either"),
        ([lines, "--references", lines], "go with --responses"),
        (["--responses", lines], "expected plain text"),
        ([replies, "--metrics", "blue"], "unknown metric"),
    ]:
        assert main(["score", *map(str, arguments)]) == 1
        error = capsys.readouterr().err
        assert message in error
        assert error.count("\n") == 1


def test_the_text_summary_needs_neither_allennlp_nor_torch():
    code = (
        "import sys; from dialog_latent.commands.main import main; main(sys.argv[1:]);"
        "assert not {'allennlp', 'torch', 'matplotlib'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", code, "score", REPLIES, "--against", REPLIES, *CHEAP]
    printed = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    for part in ("empty replies: 2 of 19", "missing: ppl", "other contexts' references", "paired"):
        assert part in printed
