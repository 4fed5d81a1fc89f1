import math

import pytest
import torch

from dialog_latent.modules.adversarial.losses import energy_cgan_loss
from dialog_latent.modules.adversarial.matching_discriminator import MatchingDiscriminator


def test_one_pass_judges_as_three_do():
    torch.manual_seed(0)
    discriminator = MatchingDiscriminator(latent_dim=4, condition_dim=3, hidden_dim=8, dim=4)
    real, fake, keys = torch.randn(3, 5, 4)
    apart = discriminator(real, keys), discriminator(fake, keys)
    expected = *apart, discriminator.mismatch_loss(real, keys)
    torch.testing.assert_close(discriminator.judge(real, fake, keys), expected)


def test_the_generators_loss_adds_energy_and_fooling_and_leaves_the_discriminator():
    discriminator = MatchingDiscriminator(latent_dim=2, condition_dim=3, hidden_dim=8, dim=4)
    for parameter in discriminator.parameters():
        torch.nn.init.zeros_(parameter)
    fakes = torch.tensor([[3.0, 0.0]], requires_grad=True), torch.tensor([[0.0, 4.0]])
    loss, _ = energy_cgan_loss(fakes, torch.zeros(1, 2), discriminator, torch.ones(1, 4), 0.1)
    assert loss.item() == pytest.approx((3 + 4 - 5) / 2 + 0.1 * math.log(2))
    loss.backward()
    assert all(parameter.grad is None for parameter in discriminator.parameters())
