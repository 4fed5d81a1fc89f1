"""A latent code that is conditional Gaussian noise, passed through a generator."""

import torch
from torch import Tensor, nn

from dialog_latent.modules.latents.gaussian import Gaussian
from dialog_latent.modules.perceptron import Perceptron

_TEMPERATURE = 0.1


class ImplicitLatent(nn.Module):
    """With several `components` the noise is a mixture, chosen by hard Gumbel-softmax."""

    def __init__(self, input_dim: int, dim: int, components: int = 1) -> None:
        super().__init__()
        self.dim, self.components = dim, components
        self.noise_dim = dim + components
        self.gaussians = Perceptron(input_dim, components * 2 * dim, [dim, dim])
        self.weights = Perceptron(input_dim, components, [dim]) if components > 1 else None
        self.generator = Perceptron(dim, dim, [dim, dim])

    def forward(self, inputs: Tensor, noise: Tensor | None = None) -> Tensor:
        """`noise` is standard normal, `noise_dim` wide: the sample's, then the mixture's."""
        if noise is None:
            noise = torch.randn(len(inputs), self.noise_dim, device=inputs.device)
        # shape: (rows, components, 2 * dim)
        gaussians = self.gaussians(inputs).view(len(inputs), self.components, -1)
        if self.weights is not None:
            uniform = torch.special.ndtr(noise[:, self.dim :]).clamp(1e-7, 1 - 1e-7)
            soft = ((self.weights(inputs) - (-uniform.log()).log()) / _TEMPERATURE).softmax(1)
            hard = nn.functional.one_hot(soft.argmax(1), self.components)
            gaussians = gaussians * (hard + (soft - soft.detach()))[:, :, None]
        return self.generator(Gaussian.of(gaussians.sum(1)).sample(noise[:, : self.dim]))
