"""Dialogs in which only one speaker's turns are replies to learn."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from dialog_latent.corpora import limits
from dialog_latent.corpora.dialog import Dialog, Turn
from dialog_latent.corpora.layouts.collector import tidy
from dialog_latent.errors import UserError

_MOST_LISTED = 20


def check_speaker(name: str, dialogs: Iterable[Dialog], speaker: str) -> None:
    counts = Counter(t.speaker for dialog in dialogs for t in dialog.turns + dialog.references)
    if _key(speaker) not in map(_key, counts):
        known = ", ".join(known for known, _ in counts.most_common(_MOST_LISTED))
        more = f" and {len(counts) - _MOST_LISTED:,} more" if len(counts) > _MOST_LISTED else ""
        raise UserError(f"{name}: --reply-as {speaker}: no such speaker; there are {known}{more}")


def reply_as(name: str, dialog: Dialog, speaker: str) -> Dialog:
    """Each person's consecutive messages become one turn."""
    turns = []
    for _, run in groupby(dialog.turns, lambda turn: turn.speaker):
        messages = list(run)
        text = " ".join(message.text for message in messages)
        limits.check(name, len(text), limits.MAX_TURN_CHARACTERS, "characters in a turn")
        learn = all(message.learn for message in messages)
        turns.append(messages[-1]._replace(text=text, learn=learn))

    def marked(turns: Iterable[Turn]) -> tuple[Turn, ...]:
        return tuple(t._replace(learn=t.learn and _key(t.speaker) == _key(speaker)) for t in turns)

    return dialog._replace(turns=marked(turns), references=marked(dialog.references))


def _key(speaker: str) -> str:
    return tidy(speaker).casefold()
