"""A latent code that chooses among the tokens that a language model finds likely."""

from typing import NamedTuple

import torch
from allennlp.common import FromParams
from torch import Tensor, nn
from torch.nn.functional import embedding, layer_norm

from dialog_latent.modules.decoders.language_model import Reading
from dialog_latent.modules.latents.gaussian import Gaussian

_IMPLAUSIBLE = -50.0
"""Not minus infinity, so that a row whose plausible tokens are all banned can still go on."""


class Choices(NamedTuple):
    """At each position, the language model's likeliest tokens."""

    tokens: Tensor
    """shape: (positions, choices)"""
    log_probabilities: Tensor
    loadings: Tensor
    """How each token's logit moves with each number of the code. They average 0 at a position."""

    def tilts(self, codes: Tensor) -> tuple[Tensor, Tensor]:
        """For codes shaped (positions, samples, latent_dim): each choice's change of logit, and the
        logarithm of the sum that normalises the distribution again. All other tokens keep theirs.
        """
        tilts = codes @ self.loadings.mT
        rest = (1 - self.log_probabilities.exp().sum(1)).clamp(min=1e-12).log()
        chosen = (self.log_probabilities[:, None] + tilts).logsumexp(2)
        return tilts, torch.logaddexp(chosen, rest[:, None])

    def gains(self, codes: Tensor, tokens: Tensor) -> Tensor:
        """log p(token | code) - log p(token), shaped (positions, samples)."""
        tilts, normaliser = self.tilts(codes)
        return (tilts * (self.tokens == tokens[:, None])[:, None]).sum(2) - normaliser

    def posterior(self, reading: Reading, kl_weight: float) -> Gaussian:
        """q(z | reply, context), by one Newton step from z = 0 on the VAE's objective.

        So the code holds only what the context did not foretell, and needs no network of its own.
        """
        gradient = (self.loadings * (self.tokens == reading.tokens[:, None])[:, :, None]).sum(1)
        curvature = (self.loadings * self.log_probabilities.exp()[:, :, None]).mT @ self.loadings
        identity = torch.eye(gradient.size(1), device=gradient.device)
        precision = identity + reading.sum(curvature) / kl_weight
        mean = torch.linalg.solve_ex(precision, reading.sum(gradient) / kl_weight).result
        return Gaussian(mean, -precision.diagonal(dim1=1, dim2=2).log())


class Tilt(nn.Module, FromParams):
    """p(token | z, earlier text) is proportional to p(token | earlier text) exp(loadings . z).

    A token's loadings come from its output vector and the model's state. At z = 0 this is the
    language model itself. Only its `choices` likeliest tokens are tilted, so no code can force an
    unlikely one.
    """

    def __init__(
        self, input_dim: int, latent_dim: int, hidden_dim: int = 128, choices: int = 32
    ) -> None:
        super().__init__()
        self.features = nn.Linear(input_dim, hidden_dim, bias=False)
        self.gate = nn.Linear(input_dim, hidden_dim)
        self.loadings = nn.Linear(hidden_dim, latent_dim, bias=False)
        self._choices = choices

    def forward(self, log_probabilities: Tensor, states: Tensor, vectors: Tensor) -> Choices:
        """`vectors` is the output layer's table. No gradient reaches the language model."""
        best, tokens = log_probabilities.detach().topk(min(self._choices, len(vectors)))
        size = states.shape[1:]
        features = self.features(layer_norm(embedding(tokens, vectors.detach()).float(), size))
        gates = 2 * self.gate(layer_norm(states.detach(), size)).sigmoid()
        loadings = self.loadings(features * gates[:, None])
        return Choices(tokens, best, loadings - best.softmax(1)[:, None] @ loadings)


def tilted(log_probabilities: Tensor, choices: Choices, codes: Tensor, floor: float) -> Tensor:
    """Each row's log-probabilities under its code. A token whose own is below the likeliest's plus
    `floor` is ruled out (the plausibility constraint of Li et al. 2023).
    """
    tilts, normaliser = choices.tilts(codes[:, None])
    implausible = log_probabilities < choices.log_probabilities[:, :1] + floor
    moved = log_probabilities.scatter_add(1, choices.tokens, tilts[:, 0]).sub_(normaliser)
    return moved.add_(implausible, alpha=_IMPLAUSIBLE)
