"""Sentences to vectors, and to posteriors over latent codes."""

from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from dialog_latent.kernels.linear import Linear
from dialog_latent.modules.embedding import look_up
from dialog_latent.modules.latents.gaussian import Gaussian
from dialog_latent.modules.lstm import BiLstm


class SentenceLstm(BiLstm, FromParams):
    """A BiLSTM over word ids."""

    def read(
        self, embedding: Tensor, sentences: Sequence[np.ndarray], every_word: bool = False
    ) -> Tensor:
        """A row for each sentence, or with `every_word` for each token of each in turn."""
        ids = torch.as_tensor(np.concatenate(sentences), device=embedding.device)
        return self(*look_up(embedding, ids), [len(each) for each in sentences], every_word)


class Encoder(nn.Module, FromParams):
    """q(z | s): a BiLSTM, whose last states give the mean and variance."""

    def __init__(self, embedding_dim: int, latent_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.lstm = SentenceLstm(embedding_dim, hidden_dim)
        self.posterior = Linear(self.lstm.output_dim, 2 * latent_dim, bounded=True)

    def forward(self, embedding: Tensor, sentences: Sequence[np.ndarray]) -> Gaussian:
        return Gaussian.of(self.posterior(self.lstm.read(embedding, sentences)))
