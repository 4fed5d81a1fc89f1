"""Fits a run's schedules to its epochs or its time, whichever end first."""

from typing import Any

from allennlp.training.learning_rate_schedulers import LearningRateScheduler, PolynomialDecay
from torch import nn

_LONGEST_WARMUP = 0.1
"""The share of a run's steps that warm-up may take, when its time is what ends it."""


class Schedules:
    """A module follows the run by declaring either of two attributes, which rise from 0 to 1.

    `budget_share` is the share of the time budget spent, and stays 0 without one.
    `training_share` is that or the share of the epochs, whichever is further.
    """

    def __init__(
        self, model: nn.Module, scheduler: LearningRateScheduler | None, planned_steps: int
    ) -> None:
        self.share = 0.0
        self._planned_steps = planned_steps
        self._decay: Any = scheduler if isinstance(scheduler, PolynomialDecay) else None
        self._warmup_steps = self._decay.warmup_steps if self._decay else 0
        self._followers = [
            (module, name)
            for module in model.modules()
            for name in ("training_share", "budget_share")
            if hasattr(module, name)
        ]

    def update(self, steps_done: int, budget_share: float) -> None:
        step_share = steps_done / self._planned_steps
        self.share = max(step_share, budget_share)
        for module, name in self._followers:
            setattr(module, name, budget_share if name == "budget_share" else self.share)
        if self._decay is None:
            return
        total, warmup = float(self._planned_steps), float(self._warmup_steps)
        if budget_share > step_share:
            total = (steps_done + 1) / budget_share
            warmup = min(warmup, _LONGEST_WARMUP * total)
        self._decay.total_steps, self._decay.warmup_steps = total, warmup
