"""Takes validation and test dialogs from a corpus that comes without them."""

import hashlib
import re
from collections.abc import Sequence

from dialog_latent.corpora.dialog import Dialog, pairs, utterances
from dialog_latent.errors import UserError

HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 1000
"""Distinct dialogs in each of validation and test."""

_NOT_WORD = re.compile(r"[\s!-/:-@[-`{-~“”…。，！？]+")


def split_off(
    dialogs: Sequence[Dialog], wanted: Sequence[str], seed: int, name: str
) -> dict[str, list[Dialog]]:
    """`train` and each of `wanted`, all with at least one pair and in the order given.

    Dialogs are drawn by a seeded hash of their words. So duplicates stay together, and the draw
    depends on neither the layout nor the order of the file.
    """
    keys = [_key(dialog, seed) for dialog in dialogs]
    drawn = sorted({k for k, dialog in zip(keys, dialogs, strict=True) if any(pairs([dialog]))})
    if len(drawn) <= len(wanted):
        raise UserError(
            f"{name}: too small to split into train, {' and '.join(wanted)}: that takes "
            f"{len(wanted) + 1} different dialogs of two or more turns, and it has {len(drawn)}"
        )
    size = min(max(1, round(len(drawn) * HELD_OUT_SHARE)), MOST_HELD_OUT)
    held = {key: wanted[index // size] for index, key in enumerate(drawn[: size * len(wanted)])}
    splits: dict[str, list[Dialog]] = {split: [] for split in ("train", *wanted)}
    for key, dialog in zip(keys, dialogs, strict=True):
        splits[held.get(key, "train")].append(dialog)
    return splits


def _key(dialog: Dialog, seed: int) -> bytes:
    """The same for dialogs that differ only in case, spacing and punctuation."""
    words = "\n".join(_NOT_WORD.sub("", text.casefold()) or text for text in utterances([dialog]))
    return hashlib.blake2b(f"{seed}\n{words}".encode(), digest_size=8).digest()
