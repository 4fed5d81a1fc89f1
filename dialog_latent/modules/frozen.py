"""Parts of a model that never train."""

from typing import Any

from torch import nn


class HasFrozenParts(nn.Module):
    """The children named in `frozen_parts` stay in evaluation mode."""

    frozen_parts: tuple[str, ...] = ()

    def train(self, mode: bool = True) -> Any:
        self.training = mode
        for name, child in self.named_children():
            child.train(mode and name not in self.frozen_parts)
        return self
