"""Tests between systems, which allow for the choice of test contexts and of training seeds."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from dialog_latent.reporting.system import System
from dialog_latent.scoring.statistics import bootstrap
from dialog_latent.scoring.statistics.bootstrap import Difference

LEVEL = 0.05
_MARGIN = float(ndtri(1 - LEVEL / 2))
"""Half a 95% interval, in standard errors."""


class Tests:
    """Resamples each system once, however many others it is compared with."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self._samples = cache(self._resample)

    def between(self, ours: System, theirs: System, key: str) -> Difference | None:
        """Ours minus theirs. None if either has no interval for this metric."""
        margins = [each.margin(key) if key in each.metrics else None for each in (ours, theirs)]
        if margins[0] is None or margins[1] is None:
            return None
        observed = ours.metrics[key] - theirs.metrics[key]
        seeds = [
            (deviation**2 / len(each.runs), len(each.runs) - 1)
            for each in (ours, theirs)
            if (deviation := each.deviation(key))
        ]
        first, second = self._samples(ours, key), self._samples(theirs, key)
        if first is None or second is None:
            contexts = (margins[0] ** 2 + margins[1] ** 2) / _MARGIN**2
        elif seeds:
            contexts = float(np.nanvar(first - second))
        else:
            return bootstrap.difference(observed, first, second)
        return welch(observed, [(contexts, math.inf), *seeds])

    def _resample(self, system: System, key: str) -> np.ndarray | None:
        """The mean over seeds, on each resample. A record keeps nothing to resample."""
        if not all(key in run.statistics for run in system.runs):
            return None
        statistics = [run.statistics[key] for run in system.runs]
        return np.mean(bootstrap.resample(statistics, self.seed), axis=0)


def welch(difference: float, variances: Sequence[tuple[float, float]]) -> Difference:
    """A t test, from each source of the difference's variance and its degrees of freedom."""
    total = sum(variance for variance, _ in variances)
    if not total:
        return Difference(difference, difference, difference, float(not difference))
    spread = sum((variance / total) ** 2 / freedom for variance, freedom in variances)
    freedom, error = 1 / spread if spread else math.inf, math.sqrt(total)
    margin = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    p = 2 * float(stdtr(freedom, -abs(difference) / error))
    return Difference(difference, difference - margin, difference + margin, p)


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def method(systems: Sequence[System]) -> str:
    """A note on how these systems are tested."""
    runs = [run for system in systems for run in system.runs]
    sentences = []
    if any(run.statistics for run in runs):
        sentences.append("Tests are by paired bootstrap over contexts.")
    if not all(run.statistics for run in runs):
        sentences.append(
            "A record keeps no score for each context, so its tests are unpaired, from the "
            "intervals, and miss small differences."
        )
    if len(runs) > len(systems):
        sentences.append("The variance between seeds is added, as in Welch's t test.")
    if any(len(system.runs) == 1 for system in systems):
        sentences.append("With one seed, a test says nothing of how another seed would do.")
    return " ".join(sentences)
