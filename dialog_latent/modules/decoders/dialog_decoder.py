"""Latent codes to sentences, in the light of the turns before them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from dialog_latent.errors import UserError
from dialog_latent.kernels.attention import Attention
from dialog_latent.kernels.linear import round_up
from dialog_latent.modules.decoders.softmax import Softmax
from dialog_latent.modules.decoders.transformer import Transformer


class Turns(NamedTuple):
    """Passages of consecutive turns, end to end."""

    sentences: Sequence[np.ndarray]
    """Each has its end marker."""
    own: Sequence[bool]
    """Whether each is by the speaker of the passage's reply."""
    counts: Sequence[int]
    """The turns in each passage."""

    @property
    def lengths(self) -> list[int]:
        """The tokens in each passage."""
        ends = np.cumsum([0, *map(len, self.sentences)])[np.cumsum([0, *self.counts])]
        return np.diff(ends).tolist()


def lay_out(
    sentences: Sequence[np.ndarray], lengths: Sequence[int], device: torch.device
) -> tuple[Tensor, Tensor, Tensor]:
    """Each input token, its position in its sequence and its sentence's number.

    Each sentence's end marker rolls over to start the next one. Padding at the end keeps the
    matrix shapes few.
    """
    tokens = np.roll(np.concatenate(sentences), 1)
    positions = np.concatenate([np.arange(length) for length in lengths])
    numbers = np.repeat(np.arange(len(sentences)), [len(each) for each in sentences])
    padded = np.pad(
        [tokens, positions, numbers], [(0, 0), (0, round_up(len(tokens)) - len(tokens))]
    )
    return tuple(torch.as_tensor(padded, device=device))


class DialogDecoder(nn.Module, FromParams):
    """p(s | z, earlier turns): a transformer that reads a passage once, and is told at each token
    the code and the speaker of that token's turn.

    `dim`, `heads` and `layers` are those of the pretrained model.
    """

    def __init__(
        self, num_words: int, latent_dim: int, dim: int, heads: int, layers: int, frozen_layers: int
    ) -> None:
        super().__init__()
        if not 0 <= frozen_layers < layers:
            raise UserError(f"frozen_layers must be from 0 to {layers - 1}, not {frozen_layers}")
        self.latent_dim = latent_dim
        self.transformer = Transformer(num_words, latent_dim + 1, dim, heads, layers, frozen_layers)
        self.softmax = Softmax(dim, num_words, bounded=False)

    def forward(self, codes: Tensor, turns: Turns, learned: Sequence[bool]) -> Tensor:
        """-log p(s | z, earlier turns), summed over the turns that are `learned`."""
        rows = np.flatnonzero(np.repeat(learned, [len(each) for each in turns.sentences]))
        wanted = np.stack([rows, np.concatenate(turns.sentences)[rows]])
        index, targets = torch.as_tensor(wanted, device=codes.device)
        return self.softmax(self.states(codes, turns).index_select(0, index), targets)

    def states(self, codes: Tensor, turns: Turns, attention: Attention | None = None) -> Tensor:
        """The hidden state from which each token is predicted."""
        lengths = turns.lengths
        tokens, positions, numbers = lay_out(turns.sentences, lengths, codes.device)
        conditions = self.condition(codes, turns.own).index_select(0, numbers)
        attention = attention or Attention.causal(lengths, codes.device)
        states = self.transformer(tokens, positions, conditions, attention)
        return states[: sum(lengths)]

    @staticmethod
    def condition(codes: Tensor, own: Sequence[bool]) -> Tensor:
        return torch.cat([codes, 2 * codes.new_tensor(own)[:, None] - 1], 1)
