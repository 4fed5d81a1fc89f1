"""A latent code with a learned, conditional prior."""

import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from dialog_latent.modules.latents.gaussian import Gaussian
from dialog_latent.modules.perceptron import Perceptron


class ConditionalLatent(nn.Module, FromParams):
    """p(z | context) and q(z | context, reply), each a perceptron."""

    def __init__(self, condition_dim: int, reply_dim: int, dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.dim = dim
        self.prior = Perceptron(condition_dim, 2 * dim, [hidden_dim], batch_norm=False)
        self.posterior = Perceptron(condition_dim + reply_dim, 2 * dim, [hidden_dim], False)

    def forward(self, context: Tensor, reply: Tensor) -> tuple[Tensor, Tensor]:
        """A sample of the posterior, and the mean KL divergence from the prior."""
        posterior = Gaussian.of(self.posterior(torch.cat([context, reply], 1)))
        return posterior.sample(), posterior.kl_from(Gaussian.of(self.prior(context))).mean()

    def importance_sample(
        self, context: Tensor, reply: Tensor, noise: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Equally many samples of each posterior, and log p(z) - log q(z) for each."""
        posterior = Gaussian.of(self.posterior(torch.cat([context, reply], 1)))
        return posterior.importance_sample(Gaussian.of(self.prior(context)), noise)

    def sample(self, context: Tensor, noise: Tensor) -> Tensor:
        return Gaussian.of(self.prior(context)).sample(noise)
