"""The stochastic Wasserstein encoder-decoder of Bahuleyan et al. (2019)."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.kernels.linear import Linear
from dialog_latent.models.baselines.end_to_end import EndToEndModel
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.modules.latents.gaussian import Gaussian

_KERNEL_SCALES = (0.1, 0.2, 0.5, 1, 2, 5, 10)


def mmd(first: Tensor, second: Tensor) -> Tensor:
    """The unbiased maximum mean discrepancy of two samples, under inverse multiquadric kernels."""
    count, dim = first.shape
    both = torch.cat([first, second])
    squares = both.square().sum(1)
    distances = (squares[:, None] + squares - 2 * both @ both.t()).clamp(min=0)
    kernel = sum(4 * dim * scale / (4 * dim * scale + distances) for scale in _KERNEL_SCALES)
    kernel = kernel * (1 - torch.eye(2 * count, device=first.device))
    within = kernel[:count, :count].sum() + kernel[count:, count:].sum()
    return within / (count * (count - 1)) - 2 * kernel[:count, count:].mean()


@Model.register("wed_s")
class WedS(EndToEndModel):
    """J = cross-entropy per token + mmd_weight * MMD(z, N(0, I))
    + kl_weight * KL(N(mu, sigma) || N(mu, I)), where z is drawn given the query.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        latent_dim: int,
        mmd_weight: float = 3.0,
        kl_weight: float = 0.01,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.encoder, self.decoder = self.new_encoder(), self.new_decoder(latent_dim=latent_dim)
        self.latent = Linear(self.encoder.output_dim, 2 * latent_dim, bounded=self.encoder.bounded)
        self._latent_dim = latent_dim
        self._mmd_weight, self._kl_weight = mmd_weight, kl_weight

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        latent = self._encode(examples)
        codes = latent.sample()
        tokens = sum(len(example.reply.ids) for example in examples) / len(examples)
        discrepancy = mmd(codes, torch.randn_like(codes))
        kl = Gaussian(torch.zeros_like(codes), latent.log_variance).kl_from_standard().mean()
        self.means(mmd=discrepancy, kl=kl, sigma=(latent.log_variance / 2).exp().mean())
        nll = self.reconstruction(self.decoder, codes, examples) / tokens
        return nll + self._mmd_weight * discrepancy + self._kl_weight * kl

    def log_weights(self, examples: Sequence[Example], samples: int) -> Tensor:
        noise = self.noise(examples, self.options.seed, samples, self._latent_dim)
        codes = self._encode(examples).repeat(samples).sample(noise)
        return self.likelihoods(self.decoder, codes, examples)

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        noise = self.latent_noise(examples, options, options.num_responses, self._latent_dim)
        codes = self._encode(examples).repeat(options.num_responses).sample(noise)
        return Generated(self.write(self.decoder, codes, examples, options))

    def _encode(self, examples: Sequence[Example]) -> Gaussian:
        queries = [example.query.ids for example in examples]
        return Gaussian.of(self.latent(self.encoder(self.embedding.weight, queries)))
