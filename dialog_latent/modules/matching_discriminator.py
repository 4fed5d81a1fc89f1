"""A discriminator that can also say how well a code suits a context."""

from allennlp.common import FromParams
from torch import Tensor, nn

from dialog_latent.modules.perceptron import Perceptron


class MatchingDiscriminator(nn.Module, FromParams):
    """D(z, c) = realism(z) + f(z) . g(c): the projection form of Miyato and Koyama (2018).

    The product scores a whole batch of mismatched pairs at the cost of one matrix product.
    """

    def __init__(self, latent_dim: int, condition_dim: int, hidden_dim: int, dim: int) -> None:
        super().__init__()
        self.code = Perceptron(latent_dim, dim + 1, [hidden_dim], batch_norm=False)
        self.condition = Perceptron(condition_dim, dim, [hidden_dim], batch_norm=False)

    def forward(self, codes: Tensor, keys: Tensor) -> Tensor:
        """The logit that each code is the real reply. `keys` come from `self.condition`."""
        features = self.code(codes)
        return features[:, 0] + (features[:, 1:] * keys).sum(1)

    def matches(self, codes: Tensor, keys: Tensor) -> Tensor:
        """The logits of every code (column) for every context (row)."""
        return keys @ self.code(codes)[:, 1:].t()
