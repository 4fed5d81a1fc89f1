"""A model of a help desk's own export, from the file to its replies."""

import csv
import json
import re
import tarfile

import pytest

import dialog_latent
from dialog_latent.archives.assets import Assets
from dialog_latent.dataset_readers.dialog_reader import CustomReader

SECRET = "Whisper juniper marmalade zeppelin beside quartz."
AS_TYPED = "Sure – use C++ w/ „Tea“ at -5%, or tea by 8:30 p.m."
COLUMNS = "conversation=ticket,speaker=role,text=body"


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    path = tmp_path_factory.mktemp("desk") / "export.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["ticket", "role", "body"])
        for n in range(40):
            said = [
                ("customer", "Hello?"),
                ("customer", f"I was charged {n} times for order {70100 + n}!"),
                ("agent", f"I have refunded {70100 + n}."),
                ("customer", "Which address do you have?" if n % 2 else "Any tips?"),
                ("agent", f"It is user{n}@example.org." if n % 2 else AS_TYPED),
                *[("customer", "And then?"), ("agent", SECRET)] * (n % 8 == 0),
            ]
            rows.writerows([f"T{n}", *message] for message in said)
    return {"data": path, "columns": COLUMNS, "reply_as": "agent"}


@pytest.fixture(scope="module")
def retrieval(train, export):
    return dialog_latent.load(train("baselines/retrieval", **export))


def test_replies_repeat_a_new_order_number_and_hold_nobody_elses_details(retrieval):
    assert retrieval.reply("I was charged for order B-99812!")[0] == "I have refunded B-99812."
    contexts = [["Hi.", "Yes?", "Which address do you have?"], "I was charged twice!", "Hi there"]
    for replies in retrieval.reply_batch(contexts, num_responses=50):
        assert len(replies) == 50 and set(replies) <= {AS_TYPED, SECRET}
    context = ["I am new@example.net.", "Yes?", "Which address do you have?"]
    assert retrieval.reply(context)[0] == "It is new@example.net."
    assert retrieval.reply(context[-1], knowledge=["a@example.net"])[0] == "It is a@example.net."


def test_only_the_weights_can_tell_a_sentence(train, export):
    path = train("baselines/seq2seq", {"trainer.num_epochs": 1}, **export)
    with tarfile.open(path) as archive:
        files = {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}
    assert {name for name in files if name.startswith(("assets", "private"))} == {
        "assets/casing.json",
        "assets/manifest.json",
    }
    del files["weights.th"]
    text = b"\n".join(files.values()).decode().lower()
    assert not re.search(r"701\d\d|@example", text)
    assert "juniper" in text and not re.search(r"juniper\W+marmalade\W+zeppelin", text)
    whole = json.loads((path.parent / "private/digest.json").read_text())
    assert whole not in text


def test_stage_two_inherits_other_assets_and_refuses_other_data(tmp_path):
    def run(name, word):
        path = tmp_path / f"{name}.jsonl"
        path.write_text("\n".join(json.dumps({"turns": [f"{word} {n}", "ok"]}) for n in range(20)))
        list(CustomReader(serialization_dir=tmp_path / name).read(f"{path}#train"))
        return Assets(tmp_path / name)

    first, second, other = run("first", "tea"), run("second", "tea"), run("other", "coffee")
    (first.folder / "part").mkdir()
    (first.folder / "part/table.txt").write_text("kept")
    second.inherit(first, "first", allow_other_data=False)
    assert (second.folder / "part/table.txt").read_text() == "kept"
    with pytest.raises(dialog_latent.UserError, match="trained on other data"):
        other.inherit(first, "first", allow_other_data=False)
