"""The collaborative conditional VAE of Shen et al. (2018)."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.kernels.linear import Linear
from dialog_latent.models.baselines.hierarchical import HierarchicalModel
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.modules.latents.conditional import ConditionalLatent
from dialog_latent.modules.latents.schedules import Annealing
from dialog_latent.modules.perceptron import Perceptron


@Model.register("cvae_co")
class CvaeCo(HierarchicalModel):
    """An autoencoder gives each reply a code h, and a conditional VAE learns g(z) to match it.

    They alternate. The VAE's loss is KL + 0.5 |g(z) - h|^2. The decoder gets g(z) in place of h
    with the rising probability `handover`.
    """

    players = ("cvae", "autoencoder")

    def __init__(
        self,
        vocab: Vocabulary,
        code_dim: int,
        latent: Lazy[ConditionalLatent],
        handover: Annealing,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.code = Linear(self.turn_dim, code_dim, bounded=self.encoder.bounded)
        self.latent = latent.construct(condition_dim=self.condition_dim, reply_dim=code_dim)
        self.imitator = Perceptron(
            self.condition_dim + self.latent.dim, code_dim, [code_dim], False
        )
        self.decoder = self.new_decoder(latent_dim=self.condition_dim + code_dim)
        self.handover = handover

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        with torch.set_grad_enabled(player == "autoencoder"):
            encoded = self.encode(examples, with_replies=True)
            context, code = self.read_context(examples, encoded), self.code(encoded.replies).tanh()
        with torch.set_grad_enabled(player == "cvae"):
            latent, kl = self.latent(context, code)
            imitation = self.imitator(torch.cat([context, latent], 1))
        if player == "cvae":
            error = 0.5 * (imitation - code).square().sum(1).mean()
            self.means(kl=kl, code_error=error)
            return kl + error
        handed = torch.rand(len(code), 1, device=self.device) < self.handover()
        codes = torch.cat([context, torch.where(handed, imitation, code)], 1)
        return self.reconstruction(self.decoder, codes, examples)

    def log_weights(self, examples: Sequence[Example], samples: int) -> Tensor:
        encoded = self.encode(examples, with_replies=True)
        context, code = self.read_context(examples, encoded), self.code(encoded.replies).tanh()
        noise = self.noise(examples, self.options.seed, samples, self.latent.dim)
        latent, log_ratio = self.latent.importance_sample(context, code, noise)
        codes = self._imitated(context.repeat_interleave(samples, 0), latent)
        return self.likelihoods(self.decoder, codes, examples) + log_ratio

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        context = self.read_context(examples, self.encode(examples))
        context = context.repeat_interleave(options.num_responses, 0)
        noise = self.latent_noise(examples, options, options.num_responses, self.latent.dim)
        codes = self._imitated(context, self.latent.sample(context, noise))
        return Generated(self.write(self.decoder, codes, examples, options))

    def _imitated(self, context: Tensor, latent: Tensor) -> Tensor:
        """The decoder's codes when it replies."""
        return torch.cat([context, self.imitator(torch.cat([context, latent], 1))], 1)
