"""The callbacks that format 1 configs name. The trainer does their work."""

from typing import Any

from allennlp.training import TrainerCallback


@TrainerCallback.register("dialog")
class DialogCallback(TrainerCallback):
    """Keeps its place among the callbacks, whose states a checkpoint lists in order."""


@TrainerCallback.register("time_limit")
class TimeLimit(TrainerCallback):
    """The same as `trainer.minutes`."""

    def __init__(self, serialization_dir: str, minutes: float) -> None:
        super().__init__(serialization_dir)
        self.minutes = minutes
        self.spent = 0.0

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.spent = state_dict.get("spent", 0.0)
