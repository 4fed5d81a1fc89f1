"""The contexts and replies that the page holds."""

import random
from collections.abc import Sequence
from typing import Any

from dialog_latent.reporting.system import System

REPLIES_SHOWN = 3
MAX_CHARACTERS = 8_000_000
"""Keeps the page small enough to mail, and quick to search."""


def examples(systems: Sequence[System], seed: int) -> dict[str, Any] | None:
    """In a random order, so that nobody picks the good ones. Of several seeds, the first."""
    replies = {each: each.runs[0].replies for each in systems}
    exchanges = {each: file.exchanges for each, file in replies.items() if file}
    if not exchanges:
        return None
    rows = list(zip(*exchanges.values(), strict=True))
    random.Random(seed).shuffle(rows)
    kept: list[dict[str, Any]] = []
    size = 0
    for row in rows:
        responses = [each.responses[:REPLIES_SHOWN] or [""] for each in row]
        texts = [row[0].context, row[0].references, *responses]
        size += sum(len(text) for each in texts for text in each)
        if kept and size > MAX_CHARACTERS:
            break
        kept.append({"context": texts[0], "references": texts[1], "replies": responses})
    return {"names": [each.name for each in exchanges], "rows": kept, "total": len(rows)}
