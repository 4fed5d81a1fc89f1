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
    samples = resample(list(statistics.values()), seed)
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
    samples = resample([system[key] for key in keys for system in (ours, theirs)], seed)
    result = {}
    for key, our_values, their_values in zip(keys, samples[::2], samples[1::2], strict=True):
        if test := difference(ours[key].value - theirs[key].value, our_values, their_values):
            result[key] = test
    return result


def difference(observed: float, ours: np.ndarray, theirs: np.ndarray) -> Difference | None:
    """From two systems' values on the same resamples; None if they have none."""
    differences = ours - theirs
    differences = differences[np.isfinite(differences)]
    if not len(differences):
        return None
    # Rounding noise between equal systems must not count as a difference.
    extreme = np.count_nonzero(abs(differences - observed) >= abs(observed) - 1e-9)
    low, high = _interval(differences)
    return Difference(observed, low, high, float(extreme + 1) / (len(differences) + 1))


def resample(statistics: Sequence[Statistic], seed: int = 0) -> list[np.ndarray]:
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
