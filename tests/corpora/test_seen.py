import random
from pathlib import Path

import pytest

from dialog_latent.corpora.dialog import Dialog, Turn, pairs
from dialog_latent.corpora.overlap.hashing import stable_hash
from dialog_latent.corpora.overlap.near import NearIndex
from dialog_latent.corpora.overlap.seen import SeenText
from dialog_latent.errors import UserError


def dialog(*texts):
    return Dialog(tuple(Turn(text, "A") for text in texts))


TRAIN = [dialog("Is room 12 free for the night?", "Yes, it's free until noon.", "👍")]


@pytest.mark.parametrize("near", [False, True])
@pytest.mark.parametrize(
    ("query", "reply", "exactly", "nearly"),
    [
        ("is room 345 free for the night?", "No.", True, False),
        ("Well?", "YES, its free until noon.", True, False),
        ("Well?", "Is room 12 free for the night?", False, False),
        ("Well?", "😢", False, False),
        ("Is room 12 free for a night?", "Yes, it's free until ten.", False, True),
        ("Is room 12 free for a night?", "No.", False, False),
    ],
)
def test_holds_after_saving(tmp_path, near, query, reply, exactly, nearly):
    SeenText.from_dialogs(TRAIN, near=near).save(tmp_path / "seen")
    assert b"noon" not in (tmp_path / "seen").read_bytes()
    (pair,) = pairs([dialog(query, reply)])
    assert SeenText.load(tmp_path / "seen").holds(pair) == (exactly or (near and nearly))


def test_hashes_do_not_depend_on_the_process():
    assert stable_hash("") == 0xE4A6A0577479B2B4


def test_nothing_seen():
    assert not SeenText.from_dialogs([], near=True).holds(next(pairs(TRAIN)))


@pytest.mark.parametrize("content", [b"", b"text", b"PK\x03\x04"])
def test_a_damaged_record(write, content):
    with pytest.raises(UserError, match="not a record"):
        SeenText.load(Path(write("seen", content)))


def test_near_search_equals_comparing_all_pairs():
    rng = random.Random(0)

    def draw(count, words):
        return [
            tuple(" ".join(rng.sample(words, rng.randint(1, 9))) for _ in "qr")
            for _ in range(count)
        ]

    def close(a, b):
        a, b = set(a.split()), set(b.split())
        return 2 * len(a & b) / (len(a) + len(b)) >= 0.8

    train, test = draw(200, "abcdefghijk"), draw(300, "abcdefghijkz")
    expected = [any(close(q, a) and close(r, b) for a, b in train) for q, r in test]
    index = NearIndex.from_pairs(train)
    assert [index.holds(*pair) for pair in test] == expected
    assert 10 < sum(expected) < 290
