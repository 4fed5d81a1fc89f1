"""Checkpoints that survive a kill at any moment."""

import time
from pathlib import Path
from typing import Any

import torch
from allennlp.common.file_utils import hardlink_or_copy
from allennlp.training import Checkpointer
from allennlp.training.trainer import TrainerCheckpoint

from dialog_latent.errors import UserError
from dialog_latent.files import atomic

BEST, FROZEN = "best.th", "frozen.th"
_MANY_FROZEN_BYTES = 100_000_000


@Checkpointer.register("atomic")
class AtomicCheckpointer(Checkpointer):
    """Renames finished files into place, and mends what the trainer was doing when it died.

    AllenNLP finds a checkpoint by its model file, so that file is written last. If many weights
    are frozen, they are written once, to a file of their own.

    # Parameters

    save_every_num_seconds : Within an epoch. This works in distributed training too.
    """

    def __init__(
        self, serialization_dir: str, save_every_num_seconds: float | None = 300, **kwargs: Any
    ) -> None:
        super().__init__(serialization_dir, **kwargs)
        self._save_every_num_seconds = save_every_num_seconds  # Only the first worker writes.
        self._folder = Path(serialization_dir)

    def maybe_save_checkpoint(self, trainer: Any, epochs: int, batches: int) -> bool:
        # Players share their work on a batch, and no checkpoint holds that.
        is_between_rounds = getattr(trainer, "is_between_rounds", True)
        return is_between_rounds and super().maybe_save_checkpoint(trainer, epochs, batches)

    def save_checkpoint(self, trainer: Any) -> None:
        checkpoint = trainer.get_checkpoint_state()
        if checkpoint is None:
            self._last_save_time = time.time()
            return
        weights, state = checkpoint
        frozen = {name: weights.pop(name) for name in _frozen_names(trainer) if name in weights}
        # A sum is finite only if every term is.
        if not all(value.sum().isfinite() for value in weights.values()):
            raise UserError(
                "training diverged: some weights are NaN or infinite. The last good checkpoint "
                f"is still in {self._folder}; lower the learning rate"
            )
        if frozen and not ((self._folder / FROZEN).exists() and self.find_latest_checkpoint()):
            save_weights(frozen, self._folder / FROZEN)
        moment = state["epochs_completed"], state["batches_in_epoch_completed"]
        save_weights(state, self._training_state_path(*moment))
        save_weights(weights, self._model_state_path(*moment))
        super().save_checkpoint(trainer)  # Finds both files there, and removes old ones.

    def load_checkpoint(self) -> TrainerCheckpoint | None:
        if self._is_primary:
            for leftover in self._folder.glob(".partial-*.th"):
                leftover.unlink()
        checkpoint = super().load_checkpoint()
        if checkpoint is None:
            return None
        weights, state = checkpoint
        # The trainer writes the best weights after the checkpoint, so they may be stale or missing.
        best, tracker = self._folder / BEST, state["metric_tracker"]
        is_best = tracker["best_epoch"] in (None, state["epochs_completed"] - 1)
        may_be_stale = "moving_average" not in state or not best.exists()
        if (
            is_best
            and may_be_stale
            and self._is_primary
            and not state["batches_in_epoch_completed"]
        ):
            link_weights(self._model_state_path(state["epochs_completed"], 0), best)
        if (self._folder / FROZEN).exists():
            weights.update(torch.load(self._folder / FROZEN, map_location="cpu", mmap=True))
        return checkpoint

    def _remove_checkpoint(self, epochs: int, batches: int) -> None:
        """AllenNLP's pattern for batch 1 also matches batch 12."""
        Path(self._model_state_path(epochs, batches)).unlink()
        Path(self._training_state_path(epochs, batches)).unlink(missing_ok=True)


def _frozen_names(trainer: Any) -> list[str]:
    """The parameters that the optimizer does not hold, if they are worth a file of their own."""
    trained = {each for group in trainer.optimizer.param_groups for each in group["params"]}
    size = sum(each.nbytes for each in trainer.model.parameters() if each not in trained)
    named = trainer.model.named_parameters(remove_duplicate=False)
    return [name for name, each in named if each not in trained and size >= _MANY_FROZEN_BYTES]


def save_weights(state: dict[str, Any], path: str | Path) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        try:
            torch.save(state, file)
        except RuntimeError as error:  # torch hides the cause, such as a full disk, behind its own.
            raise OSError(f"cannot write {path}: {error.__context__ or error}") from error


def link_weights(source: str | Path, path: Path) -> None:
    with atomic(path) as partial:
        hardlink_or_copy(Path(source), partial)
