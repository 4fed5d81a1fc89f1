"""GPT-2's layers over whole words, with a condition for each token."""

import torch
from torch import Tensor, nn

from dialog_latent import hardware
from dialog_latent.kernels.attention import Attention
from dialog_latent.kernels.linear import Linear
from dialog_latent.modules.frozen import HasFrozenParts


class Layer(nn.Module):
    def __init__(self, dim: int, heads: int) -> None:
        super().__init__()
        self._heads = heads
        self.attention_norm, self.feedforward_norm = nn.LayerNorm(dim), nn.LayerNorm(dim)
        self.qkv_proj, self.out_proj = Linear(dim, 3 * dim), Linear(dim, dim)
        self.up_proj, self.down_proj = Linear(dim, 4 * dim), Linear(4 * dim, dim)

    def forward(self, states: Tensor, attention: Attention) -> Tensor:
        """Rows past the attention's tokens are padding, and read nothing."""
        dtype = hardware.training_dtype(states.device) if self.training else torch.float32
        tokens = len(attention.positions)
        projected = self.qkv_proj(self.attention_norm(states).to(dtype))[:tokens].float()
        read = attention(*projected.view(tokens, 3, self._heads, -1).unbind(1)).flatten(1)
        read = nn.functional.pad(read, (0, 0, 0, len(states) - tokens))
        states = states + self.out_proj(read.to(dtype))
        hidden = self.up_proj(self.feedforward_norm(states).to(dtype))
        return states + self.down_proj(nn.functional.gelu(hidden))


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
    def read(self, tokens: Tensor, positions: Tensor, attention: Attention) -> Tensor:
        """Each token's state after the frozen layers."""
        states = self.words[tokens] + self.positions[positions]
        for layer in self.lower:
            states = layer(states, attention)
        return states

    def forward(
        self, tokens: Tensor, positions: Tensor, conditions: Tensor, attention: Attention
    ) -> Tensor:
        states = self.read(tokens, positions, attention)
        for layer, condition in zip(self.upper, self.conditions, strict=True):
            states = layer(states + condition(conditions), attention)
        return self.norm(states)
