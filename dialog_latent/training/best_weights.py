"""The weights that a run will archive."""

from pathlib import Path

import torch
from allennlp.training.moving_average import MovingAverage
from torch import nn

from dialog_latent.training.checkpointer import BEST, FROZEN, link_weights, save_weights


class BestWeights:
    """Until the run ends, their file may lack the frozen ones."""

    def __init__(self, model: nn.Module, folder: Path, average: MovingAverage | None) -> None:
        self.path = folder / BEST
        self._model = model
        self._average = average

    def save(self, checkpoint: str | None) -> None:
        """`checkpoint` is a file that already holds the model's present weights, if one does."""
        if self._average is not None:
            self._average.assign_average_value()
            save_weights(self._model.state_dict(), self.path)
            self._average.restore()
        elif checkpoint is not None:
            link_weights(checkpoint, self.path)
        else:
            save_weights(self._model.state_dict(), self.path)

    def finish(self) -> None:
        """Leaves them in the model, and all of them in their file."""
        self._model.load_state_dict(torch.load(self.path, map_location="cpu"), strict=False)
        if self.path.with_name(FROZEN).exists():
            save_weights(self._model.state_dict(), self.path)
