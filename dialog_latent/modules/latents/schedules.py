"""Loss weights that change as training goes on."""

import torch
from allennlp.common import Registrable
from torch import Tensor, nn


class Annealing(nn.Module, Registrable):
    """Rises from nearly 0 to `final` over `steps` training batches, or over the first half of a
    time limit if that is sooner.

    The step count is a buffer, so checkpoints hold it.
    """

    default_implementation = "sigmoid"
    step: Tensor
    budget_share = 0.0
    """The share of any time limit that is spent. The trainer sets it."""

    def __init__(self, final: float, steps: int) -> None:
        super().__init__()
        self.final = final
        self._steps = steps
        self.register_buffer("step", torch.zeros((), dtype=torch.long))

    def forward(self) -> Tensor:
        """The weight for this training batch."""
        self.step += 1
        return self.final * self.curve(self.progress)

    @property
    def progress(self) -> Tensor:
        return (self.step / self._steps).clamp(min(1.0, 2 * self.budget_share), 1)

    def curve(self, progress: Tensor) -> Tensor:
        raise NotImplementedError


@Annealing.register("sigmoid")
class SigmoidAnnealing(Annealing):
    def curve(self, progress: Tensor) -> Tensor:
        steepness = torch.full_like(progress, 6)
        return (steepness * (2 * progress - 1)).sigmoid() / steepness.sigmoid()


@Annealing.register("linear")
class LinearAnnealing(Annealing):
    def curve(self, progress: Tensor) -> Tensor:
        return progress
