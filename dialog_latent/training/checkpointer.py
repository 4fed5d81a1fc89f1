"""Checkpoints that survive a kill at any moment."""

import shutil
from pathlib import Path
from typing import Any

import torch
from allennlp.training import Checkpointer, Trainer
from allennlp.training.trainer import TrainerCheckpoint

from dialog_latent.errors import UserError
from dialog_latent.files import atomic


@Checkpointer.register("atomic")
class AtomicCheckpointer(Checkpointer):
    """Renames finished files into place, and mends what the trainer was doing when it died.

    AllenNLP finds a checkpoint by its model file, so that file is written last.
    """

    def save_checkpoint(self, trainer: Trainer) -> None:
        checkpoint = trainer.get_checkpoint_state()
        if checkpoint is not None:
            weights, state = checkpoint
            # A sum is finite only if every term is.
            if not all(value.sum().isfinite() for value in weights.values()):
                raise UserError(
                    "training diverged: some weights are NaN or infinite. The last good checkpoint "
                    f"is still in {self._serialization_dir}; lower the learning rate"
                )
            moment = state["epochs_completed"], state["batches_in_epoch_completed"]
            _save(state, self._training_state_path(*moment))
            _save(weights, self._model_state_path(*moment))
        super().save_checkpoint(trainer)  # Finds both files there, and removes old ones.

    def load_checkpoint(self) -> TrainerCheckpoint | None:
        folder = Path(self._serialization_dir)
        if self._is_primary:
            for leftover in folder.glob(".partial-*.th"):
                leftover.unlink()
        checkpoint = super().load_checkpoint()
        if checkpoint is not None:
            # The trainer writes best.th after the checkpoint, so it may be stale or missing.
            state, best = checkpoint.trainer_state, folder / "best.th"
            is_best = state["metric_tracker"]["is_best_so_far"]
            if is_best and not state["batches_in_epoch_completed"] and self._is_primary:
                with atomic(best) as partial:
                    shutil.copyfile(self._model_state_path(state["epochs_completed"], 0), partial)
            state["best_model_filename"] = str(best) if state["epochs_completed"] else None
        return checkpoint


def _save(state: dict[str, Any], path: str) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        try:
            torch.save(state, file)
        except RuntimeError as error:  # torch hides the cause, such as a full disk, behind its own.
            raise OSError(f"cannot write {path}: {error.__context__ or error}") from error
