"""Finds the same Switchboard conversation in two transcriptions, by shared runs of five words."""

from collections import Counter
from collections.abc import Iterable, Iterator

from dialog_latent.corpora.dialog import Dialog

SAME_CONVERSATION = 0.2
"""The share from which two transcriptions are taken to be of one call."""
_FEWEST_GRAMS = 50
"""Keeps one stock phrase from being a large share of a short context."""


def shares(dialogs: Iterable[Dialog], held_out: Iterable[Dialog]) -> Iterator[float]:
    """For each dialog, the largest share of 5-grams that it has in common with a held-out one.

    The share is of the shorter of the two, since a transcription may cover only part of a call.
    """
    sizes = []
    holders: dict[tuple[str, ...], list[int]] = {}
    for index, dialog in enumerate(held_out):
        grams = _five_grams(dialog)
        sizes.append(len(grams))
        for gram in grams:
            holders.setdefault(gram, []).append(index)
    for dialog in dialogs:
        grams = _five_grams(dialog)
        shared = Counter(index for gram in holders.keys() & grams for index in holders[gram])
        yield max(
            (n / max(min(len(grams), sizes[index]), _FEWEST_GRAMS) for index, n in shared.items()),
            default=0.0,
        )


def _five_grams(dialog: Dialog) -> set[tuple[str, ...]]:
    """Taken over each speaker's words, since transcriptions cut and interleave them differently."""
    turns = sorted(dialog.turns, key=lambda turn: turn.speaker)
    words = " ".join(turn.text for turn in turns).split()
    return set(zip(*(words[start:] for start in range(5)), strict=False))
