import json
import shutil
from pathlib import Path

import pytest

from dialog_latent.commands.main import main
from dialog_latent.reporting import published
from dialog_latent.reporting.record import Record
from tests.reporting.runs import CHEAP, LINES, REPLIES, ROOT, make_run, row

FORMAT_1 = ROOT / "fixtures" / "format1"


@pytest.fixture
def command(capsys):
    def run(*arguments):
        assert main([*map(str, arguments), *CHEAP]) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def record(command, tmp_path):
    """Saves the record of a run or a replies file."""

    def save(source, name, **changes):
        path = tmp_path / f"{name}.json"
        command("score", source, "--record", path, "--name", name)
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))
        return path

    return save


def perfect(line):
    return {"responses": line["references"][:1] * len(line["responses"])}


def cleaned(line):
    return {"settings": {"cleaning": "paper"}}


def test_a_record_gives_the_same_table_as_its_run(command, record, tmp_path):
    run = make_run(tmp_path / "run")
    assert command("report", record(run, "run")) == command("report", run)


def test_every_run_has_its_floor_its_test_and_its_marks(command, tmp_path):
    runs = make_run(tmp_path / "plain"), make_run(tmp_path / "perfect", perfect)
    table = command("report", *runs, "--columns", "bleu_hm,inter_2,keyword_relevance,ppl")
    bleu, diversity, relevance, perplexity = row(table, "perfect")
    assert bleu.startswith("**") and "▽" not in bleu
    assert "▽" in diversity
    assert "*" not in relevance
    assert perplexity == "missing"
    assert row(table, "plain, shuffled") != row(table, "perfect, shuffled")
    assert row(table.partition("Difference from plain")[2], "perfect")[0].startswith("**+")


def test_runs_on_the_same_pairs_are_scored_one_way_in_any_order(command, tmp_path):
    def with_history(line):
        turns = [line["context"]] if isinstance(line["context"], str) else line["context"]
        return {"context": ["Earlier.", *turns], "responses": line["responses"][:2]}

    model = make_run(tmp_path / "model", with_history, LINES[::-1])
    baseline = make_run(tmp_path / "baseline", cleaned)
    shutil.copy(FORMAT_1 / "archives" / "cgan.tar.gz", model / "model.tar.gz")
    shutil.copy(FORMAT_1 / "archives" / "baselines_hred.tar.gz", baseline / "model.tar.gz")
    table, swapped = command("report", model, baseline), command("report", baseline, model)
    assert "Part" not in table and "missing" not in table
    assert row(table, "model") == row(table, "baseline") == row(swapped, "model")
    assert "scored under the paper cleaning" in table and "number of replies" in table


def test_a_run_joins_a_record_of_another_cleaning_and_version(command, record, tmp_path):
    old = record(make_run(tmp_path / "cleaned", cleaned), "old")
    old.write_text(old.read_text().replace("|version:", "|version:0.0."))
    table = command("report", make_run(tmp_path / "new"), old)
    assert "Part" not in table
    assert row(table, "new") == row(table, "old")


def test_what_cannot_be_compared_is_kept_apart_for_the_right_reason(command, record, tmp_path):
    table = command(
        "report",
        record(REPLIES, "readable"),
        make_run(tmp_path / "fewer", lines=LINES[1:]),
        record(make_run(tmp_path / "cleaned", cleaned), "paper"),
    )
    _, first, second, third = table.split("### ")
    assert row(first, "readable")
    assert row(second, "fewer") and "differs from part 1 in data" in second
    assert row(third, "paper") and third.splitlines()[0].endswith("part 1 in cleaning")


def test_published_rows_stand_only_under_their_own_corpus(command, record):
    runs = [
        record(REPLIES, corpus, signature=f"data:{data}|cleaning:{cleaning}")
        for corpus, (cleaning, data) in published.TEST_SETS.items()
    ]
    options = "--published", "switchboard", "--columns", "paper_bleu_hm"
    _, dailydialog, switchboard = command("report", *runs, *options).split("### ")
    assert "VAE-AM" not in dailydialog
    assert row(switchboard, "VAE-AM") == ["0.303"]

    ours, theirs = command("report", runs[0], *options).split("Signature")
    assert "VAE-AM" not in ours and "As published for switchboard" in theirs


@pytest.mark.parametrize("corpus", published.CORPORA)
def test_the_projects_records_open_beside_the_published_rows(command, corpus):
    records = sorted((ROOT / "docs" / "results" / corpus).glob("*.json"))
    table = command("report", *records, "--published", corpus)
    assert "*As published*" in table


def test_a_format_1_record_opens(command):
    old = Record.load(FORMAT_1 / "record.json")
    table = command("report", FORMAT_1 / "record.json", "--columns", "asl")
    assert row(table, old.name) == [f"{old.metrics['asl']:.1f}"]


@pytest.mark.parametrize("made_by", ["fit", "train"])
def test_training_time_includes_stage_1(command, tmp_path, made_by):
    run = make_run(tmp_path / "run")
    first = run / "stage1" if made_by == "fit" else tmp_path / "vae"
    for folder in (first, run / "stage2") if made_by == "fit" else [first]:
        folder.mkdir()
    (first / "metrics.json").write_text('{"training_duration": "0:17:00.2"}')
    (run / "metrics.json").write_text('{"training_duration": "0:02:00"}')
    config = {"model": {"pretrained_file": str(tmp_path / "vae" / "model.tar.gz")}}
    (run / "config.json").write_text(json.dumps(config))
    assert "19 min |" in command("report", run)

    (first / "metrics.json").unlink()
    assert "2 min ‡ |" in command("report", run)


def test_runs_with_one_name_are_told_apart(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = command("report", make_run(Path("a/run")), make_run(Path("b/run")))
    assert row(table, "a/run") and row(table, "b/run")


def test_seeds_of_two_comparisons_do_not_merge(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = [Path(folder, f"{seed}.json") for folder in "ab" for seed in (1, 2)]
    for path in paths:
        Record(f"hred, seed {path.stem}", "", {"asl": 1}, system="hred").save(path)
    Record("hred", "", {"asl": 2}).save(Path("old.json"))
    table = command("report", *paths, "old.json")
    assert row(table, "old.json") == ["2.0"]
    assert row(table, "a/hred (2 seeds)") == row(table, "b/hred (2 seeds)") == ["1.0 ±0.0"]


def test_three_files_are_written_and_the_page_says_what_it_lacks(command, record, tmp_path):
    curves = {"validation_loss": [[0, 0.0], [1, 0.0]]}
    path = record(REPLIES, "a&b", stopped_early=True, curves=curves)
    printed = command("report", path, "-o", tmp_path)
    assert (tmp_path / "report.md").read_text(encoding="utf-8") == printed
    assert "† Stopped before convergence." in printed
    assert r"a\&b \dag{} &" in (tmp_path / "report.tex").read_text(encoding="utf-8")
    for words in ("No map", "No curves", "records hold no text"):
        assert words in (tmp_path / "report.html").read_text(encoding="utf-8")
