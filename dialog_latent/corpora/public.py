"""Tells a public corpus from a user's own text in the same layout."""

from collections.abc import Sequence

from dialog_latent.corpora.dialog import Dialog
from dialog_latent.corpora.overlap.hashing import stable_hash

_DAILYDIALOG_SIZE = 13_118
_DAILYDIALOG_OPENINGS = frozenset(
    [
        0xAADB200B07F65AF7,
        0x9E44ED548E63DC6D,
        0x8BA9CA965936AA41,
        0xE5DF25893A071317,
        0xBCB9651F20648AF8,
        0x72FD3A3C7F6265B8,
        0x53300E9E9D2B2454,
        0x515B1159A83A69E9,
    ]
)
"""Hashes of the first turns of a few dialogs from all over its training split."""


def own_or_public(layout: str, train: Sequence[Dialog]) -> str:
    """The corpus's name, given the one that its layout suggests.

    People export their own dialogs in DailyDialog's layout, so there the text must agree too.
    """
    if layout != "dailydialog":
        return layout
    found = _DAILYDIALOG_OPENINGS.intersection(stable_hash(each.turns[0].text) for each in train)
    is_public = 2 * len(found) >= len(_DAILYDIALOG_OPENINGS) and len(train) <= _DAILYDIALOG_SIZE
    return layout if is_public else "custom"
