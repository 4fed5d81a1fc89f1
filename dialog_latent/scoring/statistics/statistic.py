"""A metric as per-context sums and a formula, so that resampling contexts needs no rescoring."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Statistic(NamedTuple):
    columns: np.ndarray
    """Shape: (sums, contexts)."""
    formula: Callable[..., np.ndarray]
    """Takes one argument for each row of `columns`, summed over contexts."""

    def of(self, sums: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.formula(*sums)

    def placed(self, contexts: np.ndarray, count: int) -> "Statistic":
        """The same statistic among `count` contexts, of which it covers the given ones."""
        columns = np.zeros((len(self.columns), count))
        columns[:, contexts] = self.columns
        return Statistic(columns, self.formula)

    @property
    def value(self) -> float:
        """NaN if the metric has nothing to count."""
        return float(self.of(self.columns.sum(axis=1)))


Measures = dict[str, Statistic | float]
"""By metric key. A plain float belongs to the whole corpus and cannot be resampled."""


def ratio(totals: np.ndarray, counts: np.ndarray) -> Statistic:
    return Statistic(np.array([totals, counts], float), np.divide)


def mean(values: np.ndarray) -> Statistic:
    return ratio(values, np.ones(len(values)))


def harmonic_mean(first: np.ndarray, second: np.ndarray) -> Statistic:
    """The harmonic mean of two means over contexts."""
    columns = np.array([first, second, np.ones(len(first))])
    return Statistic(columns, lambda a, b, count: 2 * divide(a * b, a + b) / count)


def divide(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """0 where the denominator is 0."""
    return np.where(denominator != 0, numerator / np.where(denominator != 0, denominator, 1), 0.0)
