"""What every corpus is read into."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

Labels = tuple[tuple[str, str], ...]
"""Names and values, sorted by name. `dict(labels)` is the form that users see."""
Fact = str | tuple[tuple[str, str], ...]
"""A sentence, or the names and values of a record's fields."""


class Turn(NamedTuple):
    text: str
    """As read: stripped, on one line and with straight apostrophes, but not cleaned."""
    speaker: str
    labels: Labels = ()
    learn: bool = True
    """False for a turn that is only context, and no reply to learn or to test on."""


class Dialog(NamedTuple):
    turns: tuple[Turn, ...]
    references: tuple[Turn, ...] = ()
    """If any, the dialog is a single example: `turns` is its context, and these answer it."""
    personas: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Speakers, each with sentences about them."""
    situation: str = ""
    labels: Labels = ()
    knowledge: tuple[Fact, ...] = ()
    part_of: str = ""
    """The conversation that its record names, and that other records may be parts of too."""


class Conditions(NamedTuple):
    """What a reply may depend on, besides its context. An empty one is not known."""

    speaker: str = ""
    addressee: str = ""
    persona: tuple[str, ...] = ()
    situation: str = ""
    labels: Labels = ()
    knowledge: tuple[Fact, ...] = ()


NO_CONDITIONS = Conditions()


@dataclass(frozen=True, slots=True)
class Pair:
    context: tuple[Turn, ...]
    """Oldest first; the last turn is the query."""
    references: tuple[Turn, ...]
    """The true reply first, then any others."""
    conditions: Conditions = NO_CONDITIONS


def pairs(dialogs: Iterable[Dialog], max_turns: int = 1) -> Iterator[Pair]:
    """Every reply to learn, with the `max_turns` turns before it."""
    for dialog in dialogs:
        turns = dialog.turns + dialog.references[:1]
        personas = dict(dialog.personas)
        addressee = ""
        for index in range(1, len(turns)):
            reply = turns[index]
            if turns[index - 1].speaker != reply.speaker:
                addressee = turns[index - 1].speaker
            if not reply.learn or (dialog.references and index < len(dialog.turns)):
                continue
            conditions = Conditions(
                reply.speaker,
                addressee,
                personas.get(reply.speaker, ()),
                dialog.situation,
                _merged(dialog.labels, reply.labels),
                dialog.knowledge,
            )
            context = turns[max(0, index - max_turns) : index]
            yield Pair(context, dialog.references or (reply,), conditions)


def _merged(general: Labels, particular: Labels) -> Labels:
    if general and particular:
        return tuple(sorted(dict(general + particular).items()))
    return general or particular


def utterances(dialogs: Iterable[Dialog]) -> Iterator[str]:
    for dialog in dialogs:
        for turn in dialog.turns + dialog.references:
            yield turn.text


def digest(dialogs: Iterable[Dialog]) -> str:
    """Of everything but labels. Runs store it, so it must not change for the same data."""
    hashed = hashlib.sha256()
    for dialog in dialogs:
        parts: list[Any] = [
            [turn[:2] if turn.learn else (*turn[:2], False) for turn in turns]
            for turns in (dialog.turns, dialog.references)
        ]
        if any(background := (dialog.personas, dialog.situation, dialog.knowledge)):
            parts.append(background)
        hashed.update(json.dumps(parts).encode())
    return hashed.hexdigest()[:16]
