"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), with KenLM's conventions."""

from typing import NamedTuple

import numpy as np

from dialog_latent.scoring.ngrams.table import START, NgramTable

FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])
"""For counts of 0, 1, 2 and more, when the text is too small to estimate them from."""


class _Ngrams(NamedTuple):
    keys: np.ndarray
    counts: np.ndarray
    suffixes: np.ndarray
    """The row, one order down, of the n-gram without its first word."""


def estimate(ids: np.ndarray, positions: np.ndarray, size: int, order: int) -> list[NgramTable]:
    """Tables for padded sentences (see `pad`) over a vocabulary of `size` words."""
    levels = _count(ids, positions, size, order)
    tables: list[NgramTable] = []
    # Below unigrams lies the uniform distribution over every word but START.
    lower = np.array([1 / (size - 1)])
    for n, (keys, counts, suffixes) in enumerate(levels, start=1):
        if n < order:
            # Lower orders count distinct preceding words, except at the start of a sentence.
            preceding = np.bincount(levels[n].suffixes, minlength=len(keys))
            counts = np.where(preceding > 0, preceding, counts)
        histories = keys // size
        discounts = _discounts(counts)[np.minimum(counts, 3)]
        totals = np.bincount(histories, counts, len(lower))
        freed = np.bincount(histories, discounts, len(lower))
        backoffs = np.where(totals > 0, freed / np.maximum(totals, 1), 1)
        lower = (counts - discounts) / totals[histories] + backoffs[histories] * lower[suffixes]
        if tables:
            tables[-1].backoffs[:] = np.log10(backoffs)
        log_probs = np.log10(lower).astype(np.float32)
        tables.append(NgramTable(keys, log_probs, np.zeros_like(log_probs)))
    return tables


def _count(ids: np.ndarray, positions: np.ndarray, size: int, order: int) -> list[_Ngrams]:
    unigrams = np.bincount(ids[ids != START], minlength=size)
    levels = [_Ngrams(np.arange(size), unigrams, np.zeros(size, int))]
    # Shape: (all tokens,). The row of the n-gram that ends at each token.
    rows = ids
    for n in range(2, order + 1):
        ends = np.flatnonzero(positions >= n - 1)
        keys, inverse, counts = np.unique(
            rows[ends - 1] * size + ids[ends], return_inverse=True, return_counts=True
        )
        suffixes = np.empty_like(keys)
        suffixes[inverse] = rows[ends]
        levels.append(_Ngrams(keys, counts, suffixes))
        rows = np.full_like(ids, -1)
        rows[ends] = inverse
    return levels


def _discounts(counts: np.ndarray) -> np.ndarray:
    n = np.bincount(np.minimum(counts, 5), minlength=6)
    if not n[1:4].all():
        return FALLBACK_DISCOUNTS
    k = np.arange(1, 4)
    discounts = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]
    return np.append(0, discounts) if (discounts > 0).all() else FALLBACK_DISCOUNTS
