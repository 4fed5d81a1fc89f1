"""The clock of a training run."""

import time
from typing import Any

from allennlp.common.util import is_distributed
from allennlp.nn.util import dist_reduce
from torch.distributed import ReduceOp

from dialog_latent.errors import UserError

_UNMEASURED_VALIDATION = 0.05
"""The share of the budget that is kept for the last validation until one has been timed."""


class Budget:
    """Counts seconds from `started`, across recoveries. Without `minutes` it never runs out."""

    def __init__(self, minutes: float | None, started: float) -> None:
        if minutes is not None and not (isinstance(minutes, int | float) and minutes > 0):
            raise UserError(f"training needs more than 0 minutes, not {minutes!r}")
        self.limit = None if minutes is None else 60 * minutes
        self.validation_seconds: float | None = None
        self.spent = 0.0
        self._started = started
        self._start_up: float | None = None
        self._is_used_up = False

    def tick(self) -> float:
        """Reads the clock. Distributed workers must do so together, and get one reading."""
        self.spent = time.monotonic() - self._started
        if is_distributed():
            self.spent = dist_reduce(self.spent, ReduceOp.MAX)
        self._is_used_up = self.share >= 1
        return self.spent

    def end_start_up(self) -> None:
        self.tick()
        if self._start_up is None:
            self._start_up = self.spent

    @property
    def share(self) -> float:
        """How much is spent of the time between start-up and the last validation."""
        if self.limit is None or self._start_up is None:
            return 0.0
        if self._is_used_up:  # A validation that was quicker than feared starts no new epoch.
            return 1.0
        reserve = self.validation_seconds
        if reserve is None:
            reserve = _UNMEASURED_VALIDATION * self.limit
        available = self.limit - reserve - self._start_up
        return min(1.0, (self.spent - self._start_up) / available) if available > 0 else 1.0

    def is_over(self) -> bool:
        return self.limit is not None and self.tick() >= self.limit

    def state_dict(self) -> dict[str, Any]:
        return {
            "spent": time.monotonic() - self._started,
            "start_up": self._start_up,
            "validation_seconds": self.validation_seconds,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Starting up a second time is free, so that being killed costs no training."""
        self._started = time.monotonic() - state["spent"]
        self._start_up = state.get("start_up", 0.0)
        self.validation_seconds = state.get("validation_seconds")
