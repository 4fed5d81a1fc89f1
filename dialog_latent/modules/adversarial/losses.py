"""The two players' losses, from the discriminator's logits."""

from collections.abc import Iterator
from contextlib import contextmanager

from torch import Tensor, nn
from torch.nn.functional import softplus


def discriminator_loss(real: Tensor, fake: Tensor) -> Tensor:
    """Equation 3, negated: -log D(real) - log(1 - D(fake))."""
    return softplus(-real).mean() + softplus(fake).mean()


def generator_loss(fake: Tensor) -> Tensor:
    """-log D(fake): Equation 2's optimum, with gradients that last when D is sure."""
    return softplus(-fake).mean()


def energy_score(first: Tensor, second: Tensor, real: Tensor) -> Tensor:
    """Pulls two samples towards the real code and pushes them apart.

    It is lowest when they follow the real codes' distribution, where the MSE wants their mean.
    """
    error = (first - real).norm(dim=1) + (second - real).norm(dim=1)
    return (error - (first - second).norm(dim=1)).mean() / 2


def energy_cgan_loss(
    fakes: tuple[Tensor, Tensor],
    real: Tensor,
    discriminator: nn.Module,
    keys: Tensor,
    adversarial_weight: float,
) -> tuple[Tensor, dict[str, Tensor]]:
    """J_energy + adversarial_weight * J_CGAN, from two codes for each context; and diagnostics."""
    energy = energy_score(*fakes, real)
    with frozen(discriminator):
        fooling = generator_loss(discriminator(fakes[0], keys))
    parts = {"energy": energy, "adversarial_loss": fooling, "code_spread": spread(fakes[0], real)}
    return energy + adversarial_weight * fooling, parts


def accuracy(real: Tensor, fake: Tensor) -> Tensor:
    return ((real > 0).float().mean() + (fake <= 0).float().mean()) / 2


def spread(fake_codes: Tensor, real_codes: Tensor) -> Tensor:
    """The standard deviation of generated codes over that of real ones. Near 0 is mode collapse."""
    fake_codes = fake_codes.detach()
    deviations = [(codes - codes.mean(0)).norm() for codes in (fake_codes, real_codes)]
    return deviations[0] / deviations[1].clamp(min=1e-9)


@contextmanager
def frozen(*modules: nn.Module) -> Iterator[None]:
    """Gradients pass through the modules but not into them, so the optimizer skips them."""
    parameters = [each for module in modules for each in module.parameters() if each.requires_grad]
    for parameter in parameters:
        parameter.requires_grad_(False)
    try:
        yield
    finally:
        for parameter in parameters:
            parameter.requires_grad_(True)
