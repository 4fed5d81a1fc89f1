import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

from dialog_latent.commands.main import main

REPLIES = Path(__file__).parents[2] / "fixtures" / "scoring" / "replies.jsonl"
LINES = [json.loads(line) for line in REPLIES.read_text(encoding="utf-8").splitlines()]
CHEAP = ["--metrics", "paper_bleu,diversity,ppl,keyword_relevance,echo"]
MARKUP = "<script>alert(1)</script> & $x_1$"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def command(capsys):
    def run(*arguments):
        assert main([*map(str, arguments), *CHEAP]) == 0
        return capsys.readouterr().out

    return run


def make_run(folder, change=lambda line: {}, lines=LINES):
    folder.mkdir(parents=True)
    text = "".join(json.dumps({**line, **change(line)}) + "\n" for line in lines)
    (folder / "replies.jsonl").write_text(text)
    return folder


def perfect(line):
    return {"responses": line["references"][:1] * len(line["responses"])}


def row(table, label):
    return next(line for line in table.splitlines() if line.startswith(f"| {label} "))


def test_a_record_gives_the_same_table_as_its_run(command, tmp_path):
    run = make_run(tmp_path / "run")
    command("score", run, "--record", tmp_path / "run.json")
    assert command("report", tmp_path / "run.json") == command("report", run)


def test_only_measured_runs_are_ranked(command, tmp_path):
    runs = make_run(tmp_path / "plain"), make_run(tmp_path / "perfect", perfect)
    table = command("report", *runs, "--published", "dailydialog", "--columns", "paper_bleu_hm,ppl")
    assert "**" in row(table, "perfect")
    assert "**" not in row(table, "plain") + row(table, "VAE-AM") + row(table, "one constant reply")
    assert "0.334" in row(table, "VAE-AM")
    assert table.index("As published") < table.index("VAE-AM")
    assert "missing" in row(table, "plain")
    assert "p = 0.0" in row(table, "perfect minus plain")


def test_runs_on_other_data_or_scoring_go_in_other_tables(command, tmp_path):
    table = command(
        "report",
        make_run(tmp_path / "single"),
        make_run(tmp_path / "fewer", lines=LINES[1:]),
        make_run(
            tmp_path / "multi",
            lambda line: {
                "context": ["Earlier.", line["context"]]
                if isinstance(line["context"], str)
                else line["context"]
            },
        ),
        make_run(tmp_path / "cleaned", lambda line: {"settings": {"cleaning": "paper"}}),
    )
    _, first, second, third = table.split("### ")
    assert row(first, "single") and row(first, "multi")
    assert row(second, "fewer") and "differs from part 1 in data" in second
    assert row(third, "cleaned") and "cleaning" in third.splitlines()[0]


def test_runs_with_one_name_are_told_apart(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = command("report", make_run(Path("a/run")), make_run(Path("b/run")))
    assert row(table, "a/run") and row(table, "b/run")


def test_the_page_stands_alone_and_keeps_text_as_text(command, tmp_path):
    latents = {"reference": [1, 0, 2], "responses": [[0, 1, 1], [2, 2, 0]]}
    run = make_run(tmp_path / "run", lambda line: {"responses": [MARKUP], "latents": latents})
    (run / "metrics_epoch_0.json").write_text('{"training_loss": 2, "validation_loss": 3}')
    record = tmp_path / "record.json"
    command("score", run, "--record", record, "--name", MARKUP, "--stopped-early")
    printed = command("report", run, record, "-o", tmp_path / "out")

    page = Page(tmp_path / "out" / "report.html")
    assert "script" not in page.tags
    assert page.text.count(MARKUP) > len(LINES)
    assert [link[:18] for link in page.links] == ["data:image/svg+xml"] * 4
    assert (tmp_path / "out" / "report.md").read_text(encoding="utf-8") == printed
    assert "† Stopped before convergence." in printed
    assert r"\& \$x\_1\$ \dag{} &" in (tmp_path / "out" / "report.tex").read_text(encoding="utf-8")


def test_the_page_says_what_it_lacks(command, tmp_path):
    command("score", REPLIES, "--record", tmp_path / "record.json")
    command("report", tmp_path / "record.json", "-o", tmp_path)
    for words in ("No map", "No curves", "records hold no text"):
        assert words in Page(tmp_path / "report.html").text
