"""Tells a public corpus from a user's own text in the same layout."""

from collections.abc import Sequence

from dialog_latent.corpora.dialog import Dialog
from dialog_latent.corpora.overlap.hashing import stable_hash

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
_SWDA_OPENINGS = frozenset(
    [
        0xACB9670DA3EB47D9,
        0x9C8BE34F0311B2F7,
        0xBC2DE66DCD79365F,
        0x738273E9AADC867F,
        0xA485DC82E8FE8D11,
        0x9FEEA37BE10DA9D2,
        0xC3A6D7B21ABDA78C,
        0x0879ED024EE2F53D,
    ]
)
_PUBLIC = {"dailydialog": (_DAILYDIALOG_OPENINGS, 13_118), "switchboard": (_SWDA_OPENINGS, 1_155)}
"""Each corpus's openings, and how many dialogs it has."""


def own_or_public(layout: str, train: Sequence[Dialog]) -> str:
    """The corpus's name, given the one that its layout suggests.

    People export their own dialogs in a public corpus's layout, so the text must agree too.
    """
    if layout not in _PUBLIC:
        return layout
    openings, size = _PUBLIC[layout]
    found = openings.intersection(stable_hash(each.turns[0].text) for each in train)
    is_public = 2 * len(found) >= len(openings) and len(train) <= size
    return layout if is_public else "custom"
