"""Every rating here is made up."""

import csv
import json
import re
from pathlib import Path

import pytest

from dialog_latent.commands.main import main


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_replies(name, replies):
    lines = [
        {"context": ["Hello.", f"Question {n}?"], "references": ["Yes."], "responses": [reply, "-"]}
        for n, reply in enumerate(replies)
    ]
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join(map(json.dumps, lines)))


def make(*options, first=None, second=None):
    write_replies("alpha/replies.jsonl", first or [f"good {n}" for n in range(12)])
    write_replies("beta.jsonl", second or [f"bad {n}" for n in range(14)])
    return main(["rate", "make", "alpha", "beta.jsonl", "-o", "study", "--raters", "2", *options])


def rows(rater=1, **dialect):
    with open(f"study/sheets/rater-{rater}.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def save(table, name="rater-1", **dialect):
    with open(f"study/sheets/{name}.csv", "w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(table[0]), **dialect)
        writer.writeheader()
        writer.writerows(table)


def filled(rater=1, good="5", bad="2"):
    return [
        row | {"relevance": good if "good" in row["reply"] else bad, "fluency": "3"}
        for row in rows(rater)
    ]


def summarize(capsys):
    capsys.readouterr()
    assert main(["rate", "summarize", "study", "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_sheets_are_blind_and_shuffled_for_each_rater():
    assert make("--contexts", "10") == 0
    for path in Path("study/sheets").iterdir():
        assert not re.search("alpha|beta", path.read_text(encoding="utf-8"))
    first, second = ([row["item"] for row in rows(rater)] for rater in (1, 2))
    assert len(first) == 20 and first != second and sorted(first) == sorted(second)
    assert {"good" in row["reply"] for row in rows()[::2]} == {True, False}


def test_means_differences_and_agreement(capsys):
    make()
    save(filled())
    save(filled(2, good="4,0", bad="２.00")[::-1], "rater-2", delimiter=";")
    result = summarize(capsys)
    relevance = result["relevance"]
    assert relevance["systems"]["alpha"] == {"mean": 4.5, "interval": [4.5, 4.5], "contexts": 12}
    assert relevance["differences"][0]["mean"] == 2.5 and relevance["differences"][0]["p"] < 0.01
    assert 0.5 < relevance["alpha"] < 1 and result["fluency"]["alpha"] is None
    assert main(["rate", "summarize", "study"]) == 0
    assert re.search(r"alpha minus beta.jsonl \| +2.50 \| 2.50 to 2.50", capsys.readouterr().out)


def test_the_sense_rubric_hides_the_human_reply_and_gives_shares(capsys):
    def write(name, turns, reply):
        lines = [
            {
                "context": ["Hello .", f"Question {n} ?"][-turns:],
                "references": ["I ’ m fine , thanks .", "Another."],
                "responses": [reply.format(n), "Second."],
            }
            for n in range(12)
        ]
        Path(name).write_text("\n".join(map(json.dumps, lines)))

    write("a.jsonl", 2, "Good {} !")
    write("b.jsonl", 1, "Poor.")
    command = "rate make a.jsonl b.jsonl -o study --rubric sense --raters 1"
    assert main(command.split()) == 0
    ratings = {f"Reply: Good {n}!": 4 if n < 9 else 3 for n in range(12)}
    ratings |= {"Reply: I'm fine, thanks.": 5, "Reply: Poor.": 2}
    assert len(rows()) == 36 and all("Hello" in row["earlier"] for row in rows())
    assert "human" not in Path("study/sheets/rater-1.csv").read_text(encoding="utf-8")
    save([row | {"sense": ratings[row["reply"]]} for row in rows()])

    result = summarize(capsys)
    means = {name: [x["mean"] for x in each["systems"].values()] for name, each in result.items()}
    assert list(result["sense"]["systems"]) == ["(human)", "a.jsonl", "b.jsonl"]
    assert means == {"sense": [5, 3.75, 2], "sensible": [1, 0.75, 0], "rated_5": [1, 0, 0]}
    low, high = result["sensible"]["systems"]["a.jsonl"]["interval"]
    assert low < 0.75 < high and result["sensible"]["differences"][-1]["p"] < 0.01


def test_a_study_that_names_no_rubric_has_the_papers(capsys):
    make()
    Path("study/rubric.json").unlink()
    save(filled())
    assert list(summarize(capsys)) == ["relevance", "fluency"]


def test_skipped_cells_are_not_zeros(capsys):
    make()
    save(filled(bad=""))
    relevance = summarize(capsys)["relevance"]
    assert [each["mean"] for each in relevance["systems"].values()] == [5, None]
    assert (relevance["rated"], relevance["items"]) == ({"rater-1": 12}, 24)
    assert main(["rate", "summarize", "study"]) == 0


def test_a_reply_that_systems_share_is_rated_once(capsys):
    make("--cleaning", "paper", first=["Good  ONE"], second=["good one"])
    assert len(rows()) == 1
    save(filled())
    assert [each["mean"] for each in summarize(capsys)["relevance"]["systems"].values()] == [5, 5]


@pytest.mark.parametrize("options", [[], ["--semicolons"]])
def test_no_text_starts_a_cell_under_any_delimiter(options, capsys):
    texts = ["=1+1", "-2", "@A1", "1/2", "007", "a;=1;b", 'a,"=1', "a\t+1", "a\n=1\0", "", "été"]
    make(*options, first=texts)
    lines = Path("study/sheets/rater-1.csv").read_text(encoding="utf-8-sig").splitlines()
    for delimiter in ",;\t":
        cells = [cell for row in csv.reader(lines, delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if re.match(r" *[-+=@\d]", cell)]
    save([row | {"fluency": "1"} for row in rows(delimiter=";" if options else ",")])
    assert summarize(capsys)["fluency"]["rated"] == {"rater-1": 22}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        *(({"fluency": bad}, "fluency must be") for bad in ("0", "6", "3.5", "04-May", "n/a")),
        ({"item": "x123"}, "not in this study's key"),
        ({"reply": "Reply: another"}, "only some columns sorted"),
    ],
)
def test_a_bad_row_is_named(change, cause, capsys):
    make()
    table = filled()
    table[1] |= change
    save(table)
    assert main(["rate", "summarize", "study"]) == 1
    assert re.search(f"rater-1.csv, line 3: .*{cause}", capsys.readouterr().err)


def test_a_copied_sheet_is_not_another_rater(capsys):
    make()
    save(filled())
    save(filled(), "copy")
    assert main(["rate", "summarize", "study"]) == 1
    assert "also rated this item" in capsys.readouterr().err


def test_filled_sheets_are_never_overwritten(capsys):
    make()
    save(filled())
    assert make() == 1 and "not empty" in capsys.readouterr().err
    assert rows()[0]["fluency"] == "3"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("make alpha -o new", "two or more"),
        ("make alpha alpha/replies.jsonl -o new", "each of them once"),
        ("make alpha beta.jsonl -o new --raters 0", "--raters"),
        ("make alpha beta.jsonl -o new --max-turns 1", "no context of at most 1 turns"),
        ("summarize study", "no ratings"),
        ("summarize alpha", "key.json: no such file"),
        ("summarize study sheet.xlsx", "save it as CSV"),
    ],
)
def test_mistakes(command, cause, capsys):
    make()
    assert main(["rate", *command.split()]) == 1
    assert cause in capsys.readouterr().err and not Path("new").exists()
