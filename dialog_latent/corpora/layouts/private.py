"""Drops a help desk's private notes, which were never sent to the customer."""

from dialog_latent.corpora.layouts.cells import read_name
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.messages import Conversation, Message

_YES = ("true", "t", "yes", "y", "1", "1.0")
_NO = ("false", "f", "no", "n", "0", "0.0")
_MARKS = {
    **dict.fromkeys(("public", "is_public"), _NO),
    **dict.fromkeys(("private", "is_private", "internal", "is_internal"), _YES),
    "visibility": ("private", "internal"),
}
"""The values that mark a note, by column."""


def drop_private_notes(conversations: list[Conversation], out: Collector) -> None:
    for each in conversations:
        notes = {id(m.row or m) for m in each.messages + each.references if _is_note(m, out)}
        if notes:
            each.messages = [m for m in each.messages if id(m.row or m) not in notes]
            each.references = [m for m in each.references if id(m.row or m) not in notes]


def _is_note(message: Message, out: Collector) -> bool:
    """Counts it if so. A column that marks notes is used up."""
    rest = message.rest or {}
    marks = {column: read_name(rest.pop(column)).lower() for column in _MARKS if column in rest}
    for column, value in marks.items():
        if value in _MARKS[column]:
            out.counts[f"private notes dropped (--columns ignore={column} keeps them)"] += 1
            return True
    return False
