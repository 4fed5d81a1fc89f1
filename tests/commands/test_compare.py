import contextlib
import csv
import io

import pytest

from dialog_latent.commands.main import main
from dialog_latent.comparing import schedule
from dialog_latent.reporting.record import Record
from tests.reporting.runs import CHEAP, row

THINGS = ["tea", "milk", "rice", "bread", "soup", "jam"]
PLACES = ["home", "work", "school", "sea", "night", "noon"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    with (folder / "chats.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["case", "who", "said"])
        for thing in THINGS:
            for place in PLACES:
                table.writerow([thing + place, "guest", f"Is there {thing} at {place}?"])
                table.writerow([thing + place, "host", f"At {place} we have {thing}."])
    variants = {
        "one": "(import 'vae.jsonnet') { trainer+: { num_epochs: 1 } }",
        "two": "(import 'cgan.jsonnet') { trainer+: { num_epochs: 1, test_contexts: 3 } }",
        "few": "(import 'baselines/retrieval.jsonnet') { model+: { replies+: {num_responses: 2} }}",
    }
    for name, config in variants.items():
        (folder / f"{name}.jsonnet").write_text(config)
    return folder


@pytest.fixture(scope="module")
def compare(folder):
    """Returns the exit status, and all that was printed."""

    def run(output, *systems, options=()):
        arguments = ["compare", folder / "chats.csv", "-s", output, "--systems", *systems]
        arguments += ["--columns", "conversation=case,speaker=who,text=said", "--seeds", "2"]
        printed = io.StringIO()
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            return main([*map(str, arguments), *CHEAP, *options]), printed.getvalue()

    return run


@pytest.fixture(scope="module")
def finished(compare, folder):
    """Interrupted before its third run, and started again."""
    arguments = folder / "out", f"{folder}/one.jsonnet+{folder}/two.jsonnet", folder / "few.jsonnet"
    carry_out = schedule.carry_out

    def interrupted(plan, **options):
        if plan.options.seed == 2:
            raise KeyboardInterrupt
        return carry_out(plan, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schedule, "carry_out", interrupted)
        status, printed = compare(*arguments)
        assert status == 130, printed
    status, printed = compare(*arguments)
    assert status == 0, printed
    return printed


def test_it_resumes_and_ends_with_one_table_and_the_page(finished, folder):
    assert finished.count("is already finished") == 2
    assert finished.count("| Model") == 1
    assert "±" in row(finished, "one+two (2 seeds)")[0]
    assert "|contexts:3|replies:2|" in finished and "one sample of 3 test pairs" in finished
    assert row(finished, "random training replies") and row(finished, "few, shuffled")
    assert "(p " in finished
    assert "Is there" in (folder / "out" / "report.html").read_text(encoding="utf-8")


def test_seeds_differ_but_the_split_does_not(finished, folder):
    first, second = map(Record.load, sorted((folder / "out" / "records").glob("one*")))
    assert first.curves != second.curves
    assert first.signature == second.signature
    assert first.stage_one_seconds > 0 and "ppl" in first.metrics


def test_its_records_hold_no_text_or_path_and_give_its_rows_again(finished, folder, capsys):
    records = sorted((folder / "out" / "records").iterdir())
    stored = "".join(path.read_text() for path in records)
    assert len(records) == 4 and "we have" not in stored and str(folder) not in stored
    assert main(["report", *map(str, records), "--columns", "bleu_hm"]) == 0
    assert row(capsys.readouterr().out, "few (2 seeds)") == row(finished, "few (2 seeds)")[:1]


def test_a_comparison_keeps_its_time(finished, compare, folder):
    status, printed = compare(folder / "out", "baselines/hred", options=["--minutes", "5"])
    assert status == 1 and "with other minutes" in printed


@pytest.mark.parametrize(
    ("system", "options", "message"),
    [
        ("baselines/herd", [], "no such config"),
        ("vae", [], "one stage of two"),
        ("cgan", [], "one stage of two"),
        ("cgan+vae", [], "not a stage 1"),
        ("vae+", [], "two joined by +"),
        ("training_config/baselines/retrieval.jsonnet", [], "two systems have the name"),
        ("baselines/hred", ["--base", "/absent/model"], "--base /absent/model"),
        ("baselines/hred", ["--metrics", "blue"], "unknown metric"),
        ("baselines/hred", ["--seeds", "0"], "at least 1"),
    ],
)
def test_mistakes_are_found_before_anything_is_written(compare, tmp_path, system, options, message):
    status, printed = compare(tmp_path / "out", "baselines/retrieval", system, options=options)
    assert status == 1 and message in printed.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_a_base_that_no_system_reads_is_refused(compare, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    status, printed = compare(tmp_path / "out", "baselines/hred", options=["--base", str(tmp_path)])
    assert status == 1 and "--base would be ignored" in printed


def test_a_folder_of_other_files_is_left_alone(compare, folder):
    status, printed = compare(folder, "baselines/retrieval")
    assert status == 1 and "holds other files" in printed
