"""HRED with a latent code for each turn (Serban et al. 2017)."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.models.baselines.hierarchical import Encoded, HierarchicalModel
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.modules.latents.conditional import ConditionalLatent
from dialog_latent.modules.latents.schedules import Annealing


@Model.register("vhred")
class Vhred(HierarchicalModel):
    """J = -E[log p(reply | context, z)] + weight * KL(q(z | context, reply) || p(z | context))."""

    def __init__(
        self,
        vocab: Vocabulary,
        latent: Lazy[ConditionalLatent],
        kl_weight: Annealing,
        thread_dim: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, thread_dim=thread_dim, **kwargs)
        self.condition_dim += thread_dim
        self.latent = latent.construct(condition_dim=self.condition_dim, reply_dim=self.turn_dim)
        self.code_dim = self.condition_dim + self.latent.dim
        self.decoder = self.new_decoder(latent_dim=self.code_dim)
        self.kl_weight = kl_weight

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        encoded = self.encode(examples, with_replies=True)
        context, context_kl = self.condition(examples, encoded)
        latent, kl = self.latent(context, encoded.replies)
        self.means(kl=kl)
        nll = self.explain(torch.cat([context, latent], 1), examples)
        return nll + self.kl_weight() * (kl + context_kl)

    def condition(
        self, examples: Sequence[Example], encoded: Encoded
    ) -> tuple[Tensor, Tensor | float]:
        """The context vectors, and the KL cost of any latent within them."""
        return self.read_context(examples, encoded), 0.0

    def explain(self, codes: Tensor, examples: Sequence[Example]) -> Tensor:
        return self.reconstruction(self.decoder, codes, examples)

    def log_weights(self, examples: Sequence[Example], samples: int) -> Tensor:
        encoded = self.encode(examples, with_replies=True)
        context, _ = self.condition(examples, encoded)
        noise = self.noise(examples, self.options.seed, samples, self.latent.dim)
        latent, log_ratio = self.latent.importance_sample(context, encoded.replies, noise)
        codes = torch.cat([context.repeat_interleave(samples, 0), latent], 1)
        return self.likelihoods(self.decoder, codes, examples) + log_ratio

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        context, _ = self.condition(examples, self.encode(examples))
        context = context.repeat_interleave(options.num_responses, 0)
        noise = self.latent_noise(examples, options, options.num_responses, self.latent.dim)
        codes = torch.cat([context, self.latent.sample(context, noise)], 1)
        return Generated(self.write(self.decoder, codes, examples, options))
