"""The network that the paper's generator and discriminator share."""

from allennlp.common import FromParams
from torch import nn

from dialog_latent.kernels.linear import Linear


class Perceptron(nn.Sequential, FromParams):
    """Hidden layers with LeakyReLU and, by default, batch normalisation; then a linear output."""

    def __init__(
        self, input_dim: int, output_dim: int, hidden_dims: list[int], batch_norm: bool = True
    ) -> None:
        layers: list[nn.Module] = []
        for hidden_dim in hidden_dims:
            layers.append(Linear(input_dim, hidden_dim, bias=not batch_norm))
            if batch_norm:
                layers.append(nn.BatchNorm1d(hidden_dim))
            layers.append(nn.LeakyReLU(0.2))
            input_dim = hidden_dim
        super().__init__(*layers, Linear(input_dim, output_dim))
