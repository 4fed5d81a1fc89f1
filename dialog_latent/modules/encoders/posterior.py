"""Sentences to posteriors over latent codes."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from dialog_latent.kernels.linear import Linear
from dialog_latent.modules.encoders.sentence import SentenceEncoder
from dialog_latent.modules.latents.gaussian import Gaussian


class PosteriorEncoder(nn.Module):
    """q(z | s): a sentence's vector gives the mean and the variance."""

    def __init__(self, encoder: SentenceEncoder, latent_dim: int) -> None:
        super().__init__()
        self.sentence_encoder = encoder
        self.posterior = Linear(encoder.output_dim, 2 * latent_dim, bounded=encoder.bounded)

    def forward(self, embedding: Tensor, sentences: Sequence[np.ndarray]) -> Gaussian:
        return Gaussian.of(self.posterior(self.sentence_encoder(embedding, sentences)))
