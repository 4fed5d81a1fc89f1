"""The default decoder."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from dialog_latent.kernels.linear import Linear
from dialog_latent.kernels.packing import Packing
from dialog_latent.modules.decoders.attention import Memory
from dialog_latent.modules.decoders.decoder import Decoder
from dialog_latent.modules.decoders.softmax import Softmax
from dialog_latent.modules.embedding import look_up
from dialog_latent.modules.lstm import Lstm
from dialog_latent.text.tokenization import Tokenization

_ROWS_WORTH_SHARING = 64
"""Above this, a step projects each distinct token once."""


@Decoder.register("lstm")
class LstmDecoder(Decoder):
    """The code sets the first hidden state and joins every input.

    `word_dropout` is the chance that training replaces an input token with the unknown one, and
    `cutoffs` make the softmax adaptive.
    """

    def __init__(
        self,
        tokenization: Tokenization,
        num_words: int,
        embedding_dim: int,
        latent_dim: int,
        hidden_dim: int,
        word_dropout: float = 0.0,
        cutoffs: list[int] | None = None,
    ) -> None:
        super().__init__(latent_dim, hidden_dim)
        self.first_hidden = Linear(latent_dim, hidden_dim)
        self.lstm = Lstm(embedding_dim, hidden_dim, constant_dim=latent_dim)
        self.softmax = Softmax(hidden_dim, num_words, cutoffs or ())
        self._end, self._word_dropout = tokenization.end, word_dropout
        self._unknown = tokenization.end if tokenization.unknown is None else tokenization.unknown

    def forward(
        self,
        embedding: Tensor,
        codes: Tensor,
        sentences: Sequence[np.ndarray],
        memory: Memory | None = None,
    ) -> Tensor:
        hidden, targets, _ = self._read(embedding, codes, sentences, memory)
        return self.softmax(hidden, targets)

    def log_probabilities(
        self,
        embedding: Tensor,
        codes: Tensor,
        sentences: Sequence[np.ndarray],
        memory: Memory | None = None,
    ) -> Tensor:
        hidden, targets, packing = self._read(embedding, codes, sentences, memory)
        packed = self.softmax.log_probabilities_of(hidden, targets)
        return packed.index_select(0, packing.forward.argsort())

    def start(self, embedding: Tensor, codes: Tensor, memory: Memory | None = None) -> "LstmState":
        return LstmState(self, embedding, codes, memory)

    def _read(
        self,
        embedding: Tensor,
        codes: Tensor,
        sentences: Sequence[np.ndarray],
        memory: Memory | None,
    ) -> tuple[Tensor, Tensor, Packing]:
        """Each slot's hidden state, and the token that it should predict."""
        packing = Packing([len(sentence) for sentence in sentences], codes.device)
        ids = torch.as_tensor(np.concatenate(sentences), device=codes.device)
        # shape: (tokens,). Each sentence's end marker rolls over to start the next one.
        inputs, targets = ids.roll(1)[packing.forward], ids[packing.forward]
        if self.training and self._word_dropout:
            dropped = torch.rand(len(inputs), device=inputs.device) < self._word_dropout
            inputs = inputs.masked_fill(dropped & (inputs != self._end), self._unknown)
        vectors, index = look_up(embedding, inputs)
        # shape: (tokens, hidden_dim)
        hidden = self.lstm(vectors, index, packing, codes, self.first_hidden(codes).tanh())
        if memory is not None:
            hidden = memory.read(hidden, packing.rows, steps=len(packing.batch_sizes))
        return hidden, targets, packing


class LstmState:
    def __init__(
        self, decoder: LstmDecoder, embedding: Tensor, codes: Tensor, memory: Memory | None
    ) -> None:
        assert decoder.lstm.constant is not None
        self.output_layer, self._lstm = decoder.softmax, decoder.lstm
        self._embedding, self._memory = embedding, memory
        self._hidden = decoder.first_hidden(codes).tanh()
        self._cell = torch.zeros_like(self._hidden)
        self._projected_codes = decoder.lstm.constant(codes)
        self._sentences = torch.arange(len(codes), device=codes.device)

    def step(self, tokens: Tensor) -> Tensor:
        if tokens.device.type == "cpu" and len(tokens) > _ROWS_WORTH_SHARING:
            vectors, index = look_up(self._embedding, tokens)
            gates = self._lstm.input(vectors).index_select(0, index)
        else:
            gates = self._lstm.input(self._embedding[tokens])
        gates.add_(self._projected_codes)
        self._hidden, self._cell = self._lstm.step(gates, self._hidden, self._cell)
        if self._memory is None:
            return self._hidden
        return self._memory.read(self._hidden, self._sentences)

    def select(self, rows: Tensor) -> None:
        self._hidden, self._cell, self._projected_codes, self._sentences = (
            each.index_select(0, rows)
            for each in (self._hidden, self._cell, self._projected_codes, self._sentences)
        )
