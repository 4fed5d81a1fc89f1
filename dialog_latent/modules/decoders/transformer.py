"""GPT-2's layers, over sequences joined end to end.

They are written here, and not taken from `transformers`, so that they need no padding, multiply in
bfloat16 and int8, and can share one context's keys among its replies.
"""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from dialog_latent import hardware
from dialog_latent.kernels.linear import Linear
from dialog_latent.modules.frozen import HasFrozenParts

Attend = Callable[[int, Tensor], Tensor]
"""From a layer's number and each token's query, key and value, shaped (3, heads, tokens, size), to
what each token reads, shaped (heads, tokens, size)."""


def attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    scores = torch.baddbmm(mask, queries, keys.transpose(1, 2), alpha=keys.size(2) ** -0.5)
    return scores.softmax(2) @ values


def causal(lengths: Sequence[int]) -> Attend:
    """Each token reads its own sequence, up to itself. Tokens past the last one read nothing."""

    def attend(layer: int, projected: Tensor) -> Tensor:
        mask = projected.new_full((max(lengths), max(lengths)), -torch.inf).triu_(1)
        *sequences, padding = projected.split([*lengths, projected.size(2) - sum(lengths)], 2)
        read = [
            attention(*sequence.unbind(), mask[:length, :length])  # type: ignore[call-arg]
            for sequence, length in zip(sequences, lengths, strict=True)
        ]
        return torch.cat([*read, torch.zeros_like(padding[0])], 1)

    return attend


class Layer(nn.Module):
    def __init__(self, dim: int, heads: int) -> None:
        super().__init__()
        self._heads = heads
        self.attention_norm, self.feedforward_norm = nn.LayerNorm(dim), nn.LayerNorm(dim)
        self.project, self.merge = Linear(dim, 3 * dim), Linear(dim, dim)
        self.widen, self.narrow = Linear(dim, 4 * dim), Linear(4 * dim, dim)

    def forward(self, states: Tensor, attend: Callable[[Tensor], Tensor]) -> Tensor:
        dtype = hardware.training_dtype(states.device) if self.training else torch.float32
        projected = self.project(self.attention_norm(states).to(dtype)).float()
        read = attend(projected.view(len(states), 3, self._heads, -1).permute(1, 2, 0, 3))
        states = states + self.merge(read.transpose(0, 1).reshape_as(states).to(dtype))
        widened = self.widen(self.feedforward_norm(states).to(dtype))
        return states + self.narrow(nn.functional.gelu(widened))


class Transformer(HasFrozenParts):
    """The word vectors and the lowest `frozen_layers` are never trained. Each layer above them
    takes a condition for each token.
    """

    frozen_parts = ("lower",)
    POSITIONS = 768
    """Enough for the longest context and the longest reply."""
    words: Tensor
    positions: Tensor

    def __init__(
        self,
        num_words: int,
        condition_dim: int,
        dim: int,
        heads: int,
        layers: int,
        frozen_layers: int,
    ) -> None:
        super().__init__()
        self.dim, self.heads = dim, heads
        self.register_buffer("words", torch.zeros(num_words, dim))
        self.register_buffer("positions", torch.zeros(self.POSITIONS, dim))
        self.lower = nn.ModuleList(Layer(dim, heads) for _ in range(frozen_layers))
        self.upper = nn.ModuleList(Layer(dim, heads) for _ in range(frozen_layers, layers))
        self.conditions = nn.ModuleList(Linear(condition_dim, dim, bias=False) for _ in self.upper)
        self.norm = nn.LayerNorm(dim)
        self.lower.requires_grad_(False).eval()

    @torch.no_grad()
    def read(self, tokens: Tensor, positions: Tensor, attend: Attend) -> Tensor:
        """Each token's state after the frozen layers."""
        states = self.words[tokens] + self.positions[positions]
        for number, layer in enumerate(self.lower):
            states = layer(states, partial(attend, number))
        return states

    def forward(
        self, tokens: Tensor, positions: Tensor, conditions: Tensor, attend: Attend
    ) -> Tensor:
        states = self.read(tokens, positions, attend)
        for number, layer in enumerate(self.upper):
            states = states + self.conditions[number](conditions)
            states = layer(states, partial(attend, len(self.lower) + number))
        return self.norm(states)
