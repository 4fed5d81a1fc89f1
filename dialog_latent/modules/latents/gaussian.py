"""The distribution of a latent code."""

import math
from typing import NamedTuple

import torch
from torch import Tensor


class Gaussian(NamedTuple):
    """A diagonal Gaussian for each row."""

    mean: Tensor
    log_variance: Tensor

    def sample(self, noise: Tensor | None = None) -> Tensor:
        noise = torch.randn_like(self.mean) if noise is None else noise
        return self.mean + (0.5 * self.log_variance).exp() * noise

    def log_density(self, codes: Tensor) -> Tensor:
        squares = (codes - self.mean) ** 2 * (-self.log_variance).exp()
        return -0.5 * (squares + self.log_variance + math.log(2 * math.pi)).sum(-1)

    def importance_sample(self, prior: "Gaussian", noise: Tensor) -> tuple[Tensor, Tensor]:
        """Equally many samples for each row, and log prior(z) - log self(z) for each."""
        draws = len(noise) // len(self.mean)
        proposal = self.repeat(draws)
        codes = proposal.sample(noise)
        return codes, prior.repeat(draws).log_density(codes) - proposal.log_density(codes)

    def kl_from_standard(self) -> Tensor:
        """KL(self || N(0, I)) in nats, for each row."""
        return 0.5 * (self.mean**2 + self.log_variance.exp() - 1 - self.log_variance).sum(-1)

    def kl_from(self, prior: "Gaussian") -> Tensor:
        """KL(self || prior), which is unchanged when both are rescaled to make `prior` standard."""
        mean = (self.mean - prior.mean) * (-0.5 * prior.log_variance).exp()
        return Gaussian(mean, self.log_variance - prior.log_variance).kl_from_standard()

    def repeat(self, draws: int) -> "Gaussian":
        return Gaussian(*(each.repeat_interleave(draws, 0) for each in self))

    @classmethod
    def of(cls, joined: Tensor) -> "Gaussian":
        """From a layer's output: means, then log-variances."""
        return cls(*joined.chunk(2, 1))
