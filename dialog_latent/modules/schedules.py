"""Loss weights that change as training goes on."""

import torch
from allennlp.common import FromParams
from torch import Tensor, nn


class SigmoidAnnealing(nn.Module, FromParams):
    """Rises along a sigmoid from nearly 0 to `final` over `steps` training batches.

    The step count is a buffer, so checkpoints hold it.
    """

    step: Tensor

    def __init__(self, final: float, steps: int) -> None:
        super().__init__()
        self.final = final
        self._steps = steps
        self.register_buffer("step", torch.zeros((), dtype=torch.long))

    def forward(self) -> Tensor:
        """The weight for this training batch."""
        self.step += 1
        progress = (self.step / self._steps).clamp(max=1)
        steepness = torch.full_like(progress, 6)
        return self.final * (steepness * (2 * progress - 1)).sigmoid() / steepness.sigmoid()
