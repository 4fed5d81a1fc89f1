"""Gives models the same training time."""

import time
from typing import Any, cast

from allennlp.nn.util import dist_reduce_sum
from allennlp.training import GradientDescentTrainer, TrainerCallback

from dialog_latent.errors import UserError
from dialog_latent.training.loader import DialogLoader


@TrainerCallback.register("time_limit")
class TimeLimit(TrainerCallback):
    """After `minutes`, cuts the epoch short, validates once more and stops.

    A recovered run keeps its clock.
    """

    def __init__(self, serialization_dir: str, minutes: float) -> None:
        super().__init__(serialization_dir)
        if minutes <= 0:
            raise UserError(f"time_limit needs more than 0 minutes, not {minutes:g}")
        self._limit = 60 * minutes
        self._spent = 0.0

    @property
    def share_spent(self) -> float:
        return (time.monotonic() - self._started) / self._limit

    def on_start(self, trainer: GradientDescentTrainer, *args: Any, **kwargs: Any) -> None:
        self._started = time.monotonic() - self._spent
        if self._spent >= self._limit:
            trainer._num_epochs = trainer._start_after_epochs_completed

    def on_batch(self, trainer: GradientDescentTrainer, *args: Any, **kwargs: Any) -> None:
        if self.share_spent >= 1:
            cast(DialogLoader, trainer.data_loader).end_epoch()

    def on_epoch(self, trainer: GradientDescentTrainer, *args: Any, **kwargs: Any) -> None:
        # Workers must stop together, so they go by their mean.
        self._spent = dist_reduce_sum(time.monotonic() - self._started) / trainer._world_size
        if self._spent >= self._limit:
            trainer._metric_tracker._patience = 0

    def state_dict(self) -> dict[str, Any]:
        return {"spent": self._spent}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._spent = state_dict["spent"]
