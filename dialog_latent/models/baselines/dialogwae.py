"""The conditional Wasserstein autoencoder of Gu et al. (2019)."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor, nn

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.models.baselines.hierarchical import HierarchicalModel
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.modules.adversarial.losses import frozen
from dialog_latent.modules.latents.implicit import ImplicitLatent


def gradient_penalty(critic: nn.Module, real: Tensor, fake: Tensor, context: Tensor) -> Tensor:
    """The mean of (|dD/dz| - 1)^2 between real and fake codes, with each row's own gradient."""
    between = torch.lerp(real, fake, torch.rand_like(real[:, :1])).requires_grad_()
    scores = critic(torch.cat([between, context], 1))
    (slopes,) = torch.autograd.grad(scores.sum(), between, create_graph=True)
    return (slopes.norm(dim=1) - 1).square().mean()


@Model.register("dialogwae")
class DialogWae(HierarchicalModel):
    """An autoencoder through the posterior's code, while a Wasserstein GAN pulls the codes of
    prior and posterior together. More than one of `components` makes it DialogWAE-GMP.
    """

    players = ("autoencoder", "generator", "critic")

    def __init__(
        self,
        vocab: Vocabulary,
        latent_dim: int,
        components: int = 1,
        penalty_weight: float = 10.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.prior = ImplicitLatent(self.condition_dim, latent_dim, components)
        self.posterior = ImplicitLatent(self.condition_dim + self.turn_dim, latent_dim)
        self.decoder = self.new_decoder(latent_dim=latent_dim + self.condition_dim)
        width = 2 * latent_dim
        # torch's own layers, since the penalty differentiates them twice.
        self.critic = nn.Sequential(
            *(nn.Linear(latent_dim + self.condition_dim, width), nn.LeakyReLU(0.2)),
            *(nn.Linear(width, width), nn.LeakyReLU(0.2), nn.Linear(width, 1)),
        )
        self._penalty_weight = penalty_weight
        self._last: tuple[Sequence[Example], Tensor, Tensor] | None = None

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        if player == "autoencoder":
            self._last = None
            context, joint = self._read(examples)
            codes = torch.cat([self.posterior(joint), context], 1)
            return self.reconstruction(self.decoder, codes, examples)

        # The other players leave the encoder alone, so they share one encoding of their batch.
        if self._last is None or self._last[0] is not examples:
            with torch.no_grad():
                self._last = (examples, *self._read(examples))
        _, context, joint = self._last
        with torch.set_grad_enabled(player == "generator"):
            real, fake = self.posterior(joint), self.prior(context)
        if player == "generator":
            with frozen(self.critic):
                return self._distance(real, fake, context)
        distance = self._distance(real, fake, context)
        self.means(wasserstein=distance)
        return self._penalty_weight * gradient_penalty(self.critic, real, fake, context) - distance

    def log_weights(self, examples: Sequence[Example], samples: int) -> Tensor:
        """Neither generator has a density, so the codes come from the prior."""
        noise = self.noise(examples, self.options.seed, samples, self.prior.noise_dim)
        return self.likelihoods(self.decoder, self._prior_codes(examples, noise), examples)

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        noise = self.latent_noise(examples, options, options.num_responses, self.prior.noise_dim)
        codes = self._prior_codes(examples, noise)
        return Generated(self.write(self.decoder, codes, examples, options))

    def _prior_codes(self, examples: Sequence[Example], noise: Tensor) -> Tensor:
        context = self.read_context(examples, self.encode(examples))
        context = context.repeat_interleave(len(noise) // len(examples), 0)
        return torch.cat([self.prior(context, noise), context], 1)

    def _read(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """The inputs of the prior and of the posterior."""
        encoded = self.encode(examples, with_replies=True)
        context = self.read_context(examples, encoded)
        return context, torch.cat([context, encoded.replies], 1)

    def _distance(self, real: Tensor, fake: Tensor, context: Tensor) -> Tensor:
        scores = [self.critic(torch.cat([codes, context], 1)).mean() for codes in (real, fake)]
        return scores[0] - scores[1]
