"""Takes validation and test dialogs from a corpus that comes without them."""

import hashlib
import re
from collections.abc import Sequence

from dialog_latent.corpora.dialog import Dialog, pairs, utterances
from dialog_latent.corpora.overlap import windows
from dialog_latent.errors import UserError

HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 1000
"""Distinct dialogs in each of validation and test."""

_BRANCH_TURNS = 3
_MOST_BRANCHES = 10
"""Dialogs that open with the same turns are one conversation's branches, unless many do."""
_NOT_WORD = re.compile(r"[\s!-/:-@[-`{-~“”…。，！？]+")


def split_off(
    dialogs: Sequence[Dialog], wanted: Sequence[str], seed: int, name: str
) -> dict[str, list[Dialog]]:
    """`train` and each of `wanted`, all with at least one pair and in the order given.

    Dialogs are drawn by a seeded hash of their words. So duplicates stay together, and the draw
    depends on neither the layout nor the order of the file. Windows on one conversation, its
    branches and the records that name it are drawn as one.
    """
    keys = _by_conversation(dialogs, _keys(dialogs, seed))
    drawn = sorted({k for k, dialog in zip(keys, dialogs, strict=True) if any(pairs([dialog]))})
    if len(drawn) <= len(wanted):
        cure = "; records with one conversation id count once, unless --columns ignore= names it"
        raise UserError(
            f"{name}: too small to split into train, {' and '.join(wanted)}: that takes "
            f"{len(wanted) + 1} different dialogs of two or more turns, and it has {len(drawn)}"
            f"{cure if any(dialog.part_of for dialog in dialogs) else ''}"
        )
    size = min(max(1, round(len(drawn) * HELD_OUT_SHARE)), MOST_HELD_OUT)
    held = {key: wanted[index // size] for index, key in enumerate(drawn[: size * len(wanted)])}
    splits: dict[str, list[Dialog]] = {split: [] for split in ("train", *wanted)}
    for key, dialog in zip(keys, dialogs, strict=True):
        splits[held.get(key, "train")].append(dialog)
    return splits


def _keys(dialogs: Sequence[Dialog], seed: int) -> list[bytes]:
    roots = [root for root, _ in windows.locate(dialogs)]
    keys = {root: _key(dialogs[root], seed) for root in set(roots)}
    branches: dict[tuple[str, ...], list[int]] = {}
    for root in keys:
        opening = tuple(turn.text for turn in dialogs[root].turns[:_BRANCH_TURNS])
        if len(opening) == _BRANCH_TURNS:
            branches.setdefault(opening, []).append(root)
    for group in branches.values():
        if len(group) <= min(_MOST_BRANCHES, len(keys) * HELD_OUT_SHARE):
            keys |= dict.fromkeys(group, min(keys[root] for root in group))
    return [keys[root] for root in roots]


def _by_conversation(dialogs: Sequence[Dialog], keys: list[bytes]) -> list[bytes]:
    """The parts of a conversation get one key, made of all theirs."""
    parts: dict[str, set[bytes]] = {}
    for dialog, key in zip(dialogs, keys, strict=True):
        parts.setdefault(dialog.part_of, set()).add(key)
    whole = {
        name: hashlib.blake2b(b"".join(sorted(own)), digest_size=8).digest()
        for name, own in parts.items()
        if name and len(own) > 1
    }
    return [whole.get(dialog.part_of, key) for dialog, key in zip(dialogs, keys, strict=True)]


def _key(dialog: Dialog, seed: int) -> bytes:
    """The same for dialogs that differ only in case, spacing and punctuation."""
    words = "\n".join(_NOT_WORD.sub("", text.casefold()) or text for text in utterances([dialog]))
    return hashlib.blake2b(f"{seed}\n{words}".encode(), digest_size=8).digest()
