"""One conversation in several records is learned once, and on one side of the split."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_latent.corpora.corpus import load_corpus
from dialog_latent.corpora.dialog import Dialog, Turn, pairs
from dialog_latent.corpora.options import ReadOptions
from dialog_latent.corpora.overlap import windows

CHATS = [["Hi.", "Hello.", *(f"chat {c} turn {t}" for t in range(6))] for c in range(30)]


def texts(dialogs):
    return sorted([turn.text for turn in dialog.turns] for dialog in dialogs)


def leaked(write, records, columns=""):
    path = write("a.jsonl", "\n".join(map(json.dumps, records)))
    splits = load_corpus("custom", path, options=ReadOptions(columns)).splits
    chats = [
        {t.text.split()[1] for d in dialogs for t in d.turns + d.references if "chat" in t.text}
        for dialogs in splits.values()
    ]
    assert all(chats)
    return sum(map(len, chats)) - len(CHATS)


@pytest.mark.parametrize(
    "spans",
    [
        [(0, 2), (0, 4), (0, 6), (0, 8)],
        [(0, 8), (2, 8), (5, 8), (3, 5)],
        [(0, 4), (2, 6), (4, 8)],
        [(0, 2), (0, 3), *((start, start + 3) for start in range(1, 6))],
    ],
    ids=["prefixes", "parts", "stride 2", "stride 1"],
)
def test_windows_in_any_order_are_joined(read, spans):
    records = [{"turns": chat[start:end]} for chat in CHATS for start, end in spans]
    random.Random(0).shuffle(records)
    dialogs = read("a.jsonl", records)
    assert texts(dialogs) == sorted(CHATS)
    assert {"".join(turn.speaker for turn in dialog.turns) for dialog in dialogs} == {"ABABABAB"}
    assert len(list(pairs(dialogs))) == 7 * len(CHATS)


def test_joined_examples_keep_their_own_replies(read):
    records = [{"context": c[:end], "reply": c[end]} for c in CHATS for end in (3, 5, 7)]
    found = [pair.references[0].text for pair in pairs(read("a.jsonl", records))]
    assert found == [record["reply"] for record in records]


@pytest.mark.parametrize(
    "records",
    [
        [{"context": c[:end], "references": [c[end], "?"]} for c in CHATS for end in range(2, 8)],
        [{"turns": [*chat[:5], ending]} for chat in CHATS for ending in "xyz"],
    ],
    ids=["references", "branches"],
)
def test_what_cannot_be_joined_stays_on_one_side(write, records):
    assert leaked(write, records) == 0


@pytest.mark.parametrize(("key", "columns"), [("chat_id", ""), ("id", ""), ("k", "conversation=k")])
def test_records_that_name_one_conversation_stay_on_one_side(write, key, columns):
    parts = [(n, chat[at : at + 2]) for n, chat in enumerate(CHATS) for at in (0, 2, 4, 6)]
    assert leaked(write, [{key: n, "messages": part} for n, part in parts], columns) == 0
    if key != "id":
        records = [{key: n, "query": part[0], "references": [part[1], "?"]} for n, part in parts]
        assert leaked(write, records, columns) == 0


def test_chance_overlaps_and_copies_are_left_alone(read):
    records = [{"turns": chat} for chat in [*CHATS, *CHATS, ["Hi.", "Hello."]]]
    assert len(read("a.jsonl", records)) == len(records)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.text("abc", min_size=1, max_size=7), min_size=4, max_size=10))
def test_joining_neither_loses_nor_invents_a_pair(chats):
    dialogs = [Dialog(tuple(Turn(text, "A") for text in chat)) for chat in chats]

    def found(dialogs):
        return {(pair.context[-1].text, pair.references[0].text) for pair in pairs(dialogs)}

    assert found(windows.join(dialogs)) == found(dialogs)
