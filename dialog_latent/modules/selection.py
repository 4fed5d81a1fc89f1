"""Picks good replies that differ from each other."""

from collections.abc import Sequence
from itertools import pairwise

from dialog_latent.modules.packing import BOUNDARY


def select_diverse(
    candidates: Sequence[Sequence[int]], scores: Sequence[float], count: int, redundancy: float
) -> list[int]:
    """The numbers of `count` candidates, best first (maximal marginal relevance).

    A candidate loses `redundancy` times the share of its word pairs that earlier picks have.
    """
    pairs = [set(pairwise([BOUNDARY, *candidate])) for candidate in candidates]
    waiting = sorted(range(len(candidates)), key=lambda number: -scores[number])
    picked: list[int] = []
    seen: set[tuple[int, int]] = set()
    for _ in range(count):
        best, best_value = waiting[0], -float("inf")
        for number in waiting:
            if scores[number] <= best_value:
                break
            shared = len(pairs[number] & seen) / max(1, len(pairs[number]))
            value = scores[number] - redundancy * shared * (1 if shared < 1 else 100)
            if value > best_value:
                best, best_value = number, value
        waiting.remove(best)
        picked.append(best)
        seen |= pairs[best]
    return picked
