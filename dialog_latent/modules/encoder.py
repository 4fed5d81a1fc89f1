"""Sentences to posteriors over latent codes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from dialog_latent.modules.linear import Linear
from dialog_latent.modules.lstm import BiLstm
from dialog_latent.modules.packing import distinct_words


class Gaussian(NamedTuple):
    """A diagonal Gaussian for each row."""

    mean: Tensor
    log_variance: Tensor

    def sample(self, noise: Tensor | None = None) -> Tensor:
        noise = torch.randn_like(self.mean) if noise is None else noise
        return self.mean + (0.5 * self.log_variance).exp() * noise

    def kl_from_standard(self) -> Tensor:
        """KL(self || N(0, I)) in nats, for each row."""
        return 0.5 * (self.mean**2 + self.log_variance.exp() - 1 - self.log_variance).sum(-1)


class Encoder(nn.Module, FromParams):
    """q(z | s): a BiLSTM, whose last states give the mean and variance."""

    def __init__(self, embedding_dim: int, latent_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.lstm = BiLstm(embedding_dim, hidden_dim)
        self.posterior = Linear(self.lstm.output_dim, 2 * latent_dim, bounded=True)

    def forward(self, embedding: Tensor, sentences: Sequence[np.ndarray]) -> Gaussian:
        ids = torch.as_tensor(np.concatenate(sentences), device=embedding.device)
        words, index = distinct_words(ids)
        vectors = nn.functional.embedding(words, embedding)
        # shape: (sentences, 2 * hidden_dim)
        states = self.lstm(vectors, index, [len(sentence) for sentence in sentences])
        return Gaussian(*self.posterior(states).chunk(2, 1))
