"""A conversation that waits for its reply, in the form that a corpus gives it."""

from collections.abc import Sequence
from itertools import groupby

from dialog_latent.corpora.dialog import Conditions, Dialog, Turn
from dialog_latent.errors import UserError


def open_dialog(
    context: Sequence[str], speakers: Sequence[str] | None, conditions: Conditions, reply_as: str
) -> tuple[Dialog, Conditions]:
    """The dialog so far, and the conditions with whoever replies, and to whom, filled in.

    That is `conditions.speaker`, or the model's `reply_as`, or the last speaker but one. Without
    `speakers`, the replier and the addressee alternate.
    """
    if reply_as and conditions.speaker.casefold() not in ("", reply_as.casefold()):
        raise UserError(f"this model replies only as {reply_as!r}, not {conditions.speaker!r:.40}")
    replier = conditions.speaker or reply_as
    if speakers is None:
        replier = replier or _other_than(conditions.addressee or "A")
        addressee = conditions.addressee or _other_than(replier)
        speakers = [(replier, addressee)[age % 2] for age in range(len(context), 0, -1)]
    elif same := [name for name in speakers if replier and name.casefold() == replier.casefold()]:
        replier = same[-1]
    elif not conditions.speaker:
        replier = _latest(speakers, speakers[-1]) or replier or _other_than(speakers[-1])

    turns = list(map(Turn, context, speakers))
    if reply_as:  # As in training, one person's consecutive messages are one turn.
        runs = groupby(turns, lambda turn: turn.speaker)
        turns = [Turn(" ".join(turn.text for turn in run), name) for name, run in runs]
    dialog = Dialog(
        tuple(turns),
        personas=((replier, conditions.persona),),
        situation=conditions.situation,
        knowledge=conditions.knowledge,
    )
    addressee = conditions.addressee or _latest(speakers, replier)
    return dialog, conditions._replace(speaker=replier, addressee=addressee)


def _latest(speakers: Sequence[str], besides: str) -> str:
    return next((name for name in reversed(speakers) if name != besides), "")


def _other_than(name: str) -> str:
    return "A" if name == "B" else "B"
