"""What every decoder offers: to training, to scoring and to the search loop."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from allennlp.common import Registrable
from torch import Tensor, nn

from dialog_latent.modules.decoders.attention import Memory


class OutputLayer(Protocol):
    def log_probabilities(self, hidden: Tensor) -> Tensor:
        """shape: (rows, tokens). The caller may overwrite it."""

    def best(
        self, hidden: Tensor, tokens: Tensor, shifts: Tensor, scored: bool
    ) -> tuple[Tensor, Tensor | None]:
        """What `best_of` gives for `log_probabilities(hidden)`, by any shorter way. The second
        result is needed only if `scored`.
        """


def best_of(log_probabilities: Tensor, tokens: Tensor, shifts: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's likeliest token once `shifts` are added at `tokens`, and its log-probability."""
    best = log_probabilities.scatter_add(1, tokens, shifts).argmax(1)
    return best, log_probabilities.gather(1, best[:, None])[:, 0]


class DecoderState(Protocol):
    """A decoder in the middle of writing some sentences, a row for each."""

    @property
    def output_layer(self) -> OutputLayer: ...

    def step(self, tokens: Tensor) -> Tensor:
        """Reads each row's last token, and returns the input of `output_layer` for its next.

        The first token read is the end marker, which also starts a sentence.
        """

    def select(self, rows: Tensor) -> None:
        """Carries on with these of the present rows. Under beam search, one may come twice."""


class Decoder(nn.Module, Registrable):
    """p(s | z). A subclass writes `log_probabilities` and `start`.

    Its constructor may ask for `tokenization`, `num_words`, `embedding_dim` and `latent_dim`, which
    the model supplies. `embedding` is the model's table of word vectors. `codes` has a row for each
    sentence, and each sentence has its end marker. Only a model with attention gives a `memory`.
    """

    default_implementation = "lstm"

    def __init__(self, latent_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.latent_dim, self.hidden_dim = latent_dim, hidden_dim

    def log_probabilities(
        self,
        embedding: Tensor,
        codes: Tensor,
        sentences: Sequence[np.ndarray],
        memory: Memory | None = None,
    ) -> Tensor:
        """Of each token of each sentence in turn, with gradients."""
        raise NotImplementedError

    def start(self, embedding: Tensor, codes: Tensor, memory: Memory | None = None) -> DecoderState:
        raise NotImplementedError

    def forward(
        self,
        embedding: Tensor,
        codes: Tensor,
        sentences: Sequence[np.ndarray],
        memory: Memory | None = None,
    ) -> Tensor:
        """-log p(s | z), summed over the batch."""
        return -self.log_probabilities(embedding, codes, sentences, memory).sum()

    def log_likelihood(
        self,
        embedding: Tensor,
        codes: Tensor,
        sentences: Sequence[np.ndarray],
        memory: Memory | None = None,
    ) -> Tensor:
        """log p(s | z) for each sentence."""
        return sum_by_sentence(
            self.log_probabilities(embedding, codes, sentences, memory), sentences
        )


def sum_by_sentence(values: Tensor, sentences: Sequence[np.ndarray]) -> Tensor:
    """`values` has one for each token of each sentence in turn."""
    numbers = np.repeat(np.arange(len(sentences)), [len(each) for each in sentences])
    index = torch.as_tensor(numbers, device=values.device)
    return values.new_zeros(len(sentences)).index_add(0, index, values)
