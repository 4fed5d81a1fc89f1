"""What every corpus is read into."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Turn(NamedTuple):
    text: str
    """As read: stripped, on one line and with straight apostrophes, but not cleaned."""
    speaker: str


class Dialog(NamedTuple):
    turns: tuple[Turn, ...]
    references: tuple[Turn, ...] = ()
    """If any, the dialog is a single example: `turns` is its context, and these answer it."""


class Pair(NamedTuple):
    context: tuple[Turn, ...]
    """Oldest first; the last turn is the query."""
    references: tuple[Turn, ...]
    """The true reply first, then any others."""


def pairs(dialogs: Iterable[Dialog], max_turns: int = 1) -> Iterator[Pair]:
    """Every reply, with the `max_turns` turns before it."""
    for turns, references in dialogs:
        if references:
            yield Pair(turns[-max_turns:], references)
        else:
            for index in range(1, len(turns)):
                yield Pair(turns[max(0, index - max_turns) : index], (turns[index],))


def utterances(dialogs: Iterable[Dialog]) -> Iterator[str]:
    for turns, references in dialogs:
        for turn in turns + references:
            yield turn.text


def digest(dialogs: Iterable[Dialog]) -> str:
    hashed = hashlib.sha256()
    for dialog in dialogs:
        hashed.update(json.dumps(dialog).encode())
    return hashed.hexdigest()[:16]
