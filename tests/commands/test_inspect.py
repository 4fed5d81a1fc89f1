import json
import subprocess
import sys
from pathlib import Path

from dialog_latent.commands.main import main

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures" / "corpora"


def inspect(capsys, *arguments):
    assert main(["inspect", *map(str, arguments)]) == 0
    return capsys.readouterr().out


def test_dump_is_in_file_order_and_the_same_for_each_layout(capsys):
    expected = (FIXTURES / "turns.jsonl").read_text(encoding="utf-8")
    for name in ("turns.jsonl", "kaggle.csv", "plain.txt", "utterances.tsv"):
        assert inspect(capsys, FIXTURES / name, "--dump") == expected


def test_counts_lengths_and_overlap(capsys, tmp_path):
    asked = "Is the red bus late again?\n"
    (tmp_path / "train.txt").write_text(f"{asked}It is never on time.\nTrue.\n")
    (tmp_path / "valid.txt").write_text("Tea?\nPlease.\n")
    (tmp_path / "test.txt").write_text(
        f"{asked}It is never on time.\n\n{asked}No.\n\n"
        "Is the blue bus late again?\nIt is never quite on time.\n\nCoffee?\nSure.\n"
    )
    summary = json.loads(inspect(capsys, tmp_path, "--json"))
    assert (summary["dialogs"], summary["utterances"], summary["pairs"]) == (6, 13, 7)
    lengths = summary["splits"]["train"]["tokens_per_utterance"]
    assert lengths == {"mean": 5, "median": 6, "p95": 7, "max": 7}
    overlap = summary["splits"]["test"]["overlap"]
    assert overlap == {"identical": 1, "exact": 2, "near": 2, "kept": 2, "kept_without_near": 1}


def test_report_shows_what_was_understood(capsys):
    report = inspect(capsys, FIXTURES / "messages.jsonl")
    assert "system, tool and other unspoken messages dropped: 4" in report
    assert "4 dialogs, 11 utterances, 7 pairs" in report
    assert "user: Hello, is the café open?" in report


def test_a_corpus_too_small_to_train_on_is_still_shown(capsys):
    assert "too small to split" in inspect(capsys, FIXTURES / "swda.utt.csv")


def test_a_mistake_is_one_line(capsys, tmp_path):
    assert main(["inspect", str(tmp_path / "absent.csv")]) == 1
    assert capsys.readouterr().err.count("\n") == 1


def test_no_heavy_library_is_imported():
    code = (
        "import sys; from dialog_latent.commands.main import main; main(['inspect']); "
        "sys.exit(bool({'torch', 'allennlp', 'nltk', 'pyarrow', 'pooch'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True, capture_output=True)
