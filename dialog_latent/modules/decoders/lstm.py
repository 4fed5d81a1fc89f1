"""Latent codes to sentences."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from dialog_latent.kernels.linear import Linear
from dialog_latent.kernels.packing import BOUNDARY, UNKNOWN, Packing
from dialog_latent.modules.decoders.softmax import Softmax
from dialog_latent.modules.embedding import look_up
from dialog_latent.modules.lstm import Lstm

Readout = Callable[[Tensor, Tensor], Tensor]
"""Changes hidden states before the softmax, as attention does, given each one's sentence number."""


class DecoderState(NamedTuple):
    """A row for each sentence being written."""

    hidden: Tensor
    cell: Tensor
    projected_code: Tensor


class Decoder(nn.Module, FromParams):
    """p(s | z): an LSTM. The code sets its first hidden state and joins every input.

    `word_dropout` is the chance that training replaces an input token with the unknown one, and
    `cutoffs` make the softmax adaptive.
    """

    def __init__(
        self,
        num_words: int,
        embedding_dim: int,
        latent_dim: int,
        hidden_dim: int,
        word_dropout: float = 0.0,
        cutoffs: list[int] | None = None,
    ) -> None:
        super().__init__()
        self.latent_dim, self.hidden_dim = latent_dim, hidden_dim
        self.first_hidden = Linear(latent_dim, hidden_dim)
        self.lstm = Lstm(embedding_dim, hidden_dim, constant_dim=latent_dim)
        self.softmax = Softmax(hidden_dim, num_words, cutoffs or ())
        self._word_dropout = word_dropout

    def forward(
        self,
        embedding: Tensor,
        codes: Tensor,
        sentences: Sequence[np.ndarray],
        readout: Readout | None = None,
    ) -> tuple[Tensor, Tensor]:
        """-log p(s | z), summed over the batch and (without a gradient) for each sentence.

        Each sentence ends with `BOUNDARY`.
        """
        packing = Packing([len(sentence) for sentence in sentences], codes.device)
        ids = torch.as_tensor(np.concatenate(sentences), device=codes.device)
        # shape: (tokens,). Each sentence's end marker rolls over to start the next one.
        inputs, targets = ids.roll(1)[packing.forward], ids[packing.forward]
        if self.training and self._word_dropout:
            dropped = torch.rand(len(inputs), device=inputs.device) < self._word_dropout
            inputs = inputs.masked_fill(dropped & (inputs != BOUNDARY), UNKNOWN)
        vectors, index = look_up(embedding, inputs)
        # shape: (tokens, hidden_dim)
        hidden = self.lstm(vectors, index, packing, codes, self.first_hidden(codes).tanh())
        if readout is not None:
            hidden = readout(packing.rows, hidden)
        total, losses = self.softmax(hidden, targets)
        return total, losses.new_zeros(len(sentences)).index_add_(0, packing.rows, losses)

    def start(self, codes: Tensor) -> DecoderState:
        assert self.lstm.constant is not None
        hidden = self.first_hidden(codes).tanh()
        return DecoderState(hidden, torch.zeros_like(hidden), self.lstm.constant(codes))

    def step(self, embedding: Tensor, tokens: Tensor, state: DecoderState) -> DecoderState:
        if tokens.device.type == "cpu" and len(tokens) > 64:
            vectors, index = look_up(embedding, tokens)
            gates = self.lstm.input(vectors).index_select(0, index)
        else:
            gates = self.lstm.input(embedding[tokens])
        hidden, cell = self.lstm.step(gates.add_(state.projected_code), state.hidden, state.cell)
        return DecoderState(hidden, cell, state.projected_code)
