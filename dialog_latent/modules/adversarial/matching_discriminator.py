"""A discriminator that can also say how well a code suits a context."""

import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from dialog_latent.modules.perceptron import Perceptron


class MatchingDiscriminator(nn.Module, FromParams):
    """D(z, c) = realism(z) + f(z) . g(c): the projection form of Miyato and Koyama (2018).

    The `keys` of its methods are g(c), which `self.condition` computes.
    """

    def __init__(self, latent_dim: int, condition_dim: int, hidden_dim: int, dim: int) -> None:
        super().__init__()
        self.code = Perceptron(latent_dim, dim + 1, [hidden_dim], batch_norm=False)
        self.condition = Perceptron(condition_dim, dim, [hidden_dim], batch_norm=False)

    def forward(self, codes: Tensor, keys: Tensor) -> Tensor:
        """The logit that each code is the real reply."""
        return _logits(self.code(codes), keys)

    def judge(self, real: Tensor, fake: Tensor, keys: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The real codes' logits, the fake ones', and the mismatch loss, from one pass."""
        features = self.code(torch.cat([real, fake])).view(2, len(real), -1)
        real_logits, fake_logits = _logits(features, keys).unbind()
        return real_logits, fake_logits, _mismatch_loss(features[0], keys)

    def match(self, codes: Tensor, keys: Tensor) -> Tensor:
        """The part of the logit that depends on the context."""
        return (self.code(codes)[:, 1:] * keys).sum(1)

    def mismatch_loss(self, codes: Tensor, keys: Tensor) -> Tensor:
        """The cross-entropy of finding each real code's own context among the batch's."""
        return _mismatch_loss(self.code(codes), keys)


def _logits(features: Tensor, keys: Tensor) -> Tensor:
    return features[..., 0] + (features[..., 1:] * keys).sum(-1)


def _mismatch_loss(features: Tensor, keys: Tensor) -> Tensor:
    return -(features[:, 1:] @ keys.t()).log_softmax(1).diagonal().mean()
