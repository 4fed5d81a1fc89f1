"""Intervals and a paired test, by resampling contexts with replacement."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dialog_latent.scoring.statistics.statistic import Statistic

RESAMPLES = 1000


class Difference(NamedTuple):
    difference: float
    low: float
    high: float
    p: float
    """Two-sided, for the hypothesis of no difference."""


def intervals(statistics: Mapping[str, Statistic], seed: int = 0) -> dict[str, list[float]]:
    """95% percentile intervals."""
    samples = _resample(list(statistics.values()), seed)
    return {
        key: _interval(values)
        for key, values in zip(statistics, samples, strict=True)
        if np.isfinite(values).any()
    }


def paired_test(
    ours: Mapping[str, Statistic], theirs: Mapping[str, Statistic], seed: int = 0
) -> dict[str, Difference]:
    """Ours minus theirs, on the same resamples. Their contexts must be in the same order."""
    keys = [key for key in ours if key in theirs]
    samples = _resample([system[key] for key in keys for system in (ours, theirs)], seed)
    result = {}
    for key, our_values, their_values in zip(keys, samples[::2], samples[1::2], strict=True):
        observed = ours[key].value - theirs[key].value
        differences = our_values - their_values
        differences = differences[np.isfinite(differences)]
        if len(differences):
            # Rounding noise between equal systems must not count as a difference.
            extreme = np.count_nonzero(abs(differences - observed) >= abs(observed) - 1e-9)
            low, high = _interval(differences)
            result[key] = Difference(
                observed, low, high, float(extreme + 1) / (len(differences) + 1)
            )
    return result


def _resample(statistics: Sequence[Statistic], seed: int) -> list[np.ndarray]:
    """Each statistic's value on each resample. One context alone says nothing about spread."""
    if not statistics or statistics[0].columns.shape[1] < 2:
        return [np.empty(0) for _ in statistics]
    columns = np.vstack([statistic.columns for statistic in statistics])
    contexts = columns.shape[1]
    generator = np.random.default_rng(seed)
    draws = (generator.integers(contexts, size=contexts) for _ in range(RESAMPLES))
    sums = np.array([columns @ np.bincount(draw, minlength=contexts) for draw in draws]).T
    ends = np.cumsum([len(statistic.columns) for statistic in statistics])
    return [each.of(part) for each, part in zip(statistics, np.split(sums, ends[:-1]), strict=True)]


def _interval(values: np.ndarray) -> list[float]:
    return np.percentile(values[np.isfinite(values)], [2.5, 97.5]).tolist()
