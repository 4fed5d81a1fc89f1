"""Posteriors over latent codes, from a pretrained transformer's reading of each sentence."""

from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common import FromParams
from torch import nn

from dialog_latent.kernels.attention import Attention
from dialog_latent.kernels.linear import Linear
from dialog_latent.modules.decoders.dialog_decoder import lay_out
from dialog_latent.modules.decoders.transformer import Transformer
from dialog_latent.modules.latents.gaussian import Gaussian


class PoolingEncoder(nn.Module, FromParams):
    """q(z | s), from features of the sentence's first word, its last, and their mean over all."""

    def __init__(self, input_dim: int, latent_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.features = Linear(input_dim, hidden_dim)
        self.posterior = Linear(3 * hidden_dim, 2 * latent_dim)

    def forward(self, transformer: Transformer, sentences: Sequence[np.ndarray]) -> Gaussian:
        lengths = [len(sentence) for sentence in sentences]
        tokens, positions, numbers = lay_out(sentences, lengths, transformer.words.device)
        states = transformer.read(tokens, positions, Attention.causal(lengths, tokens.device))
        # Position 0 holds the start marker, or padding.
        features = self.features(nn.functional.layer_norm(states, states.shape[1:])).relu()
        features = features * (positions > 0)[:, None]
        sizes = tokens.new_tensor(lengths)
        last = sizes.cumsum(0) - 1
        first = torch.minimum(last - sizes + 2, last)
        sums = features.new_zeros(len(sizes), features.size(1)).index_add(0, numbers, features)
        ends = [features.index_select(0, each) for each in (first, last)]
        return Gaussian.of(self.posterior(torch.cat([*ends, sums / sizes[:, None]], 1)))
