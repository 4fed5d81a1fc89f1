import pytest
import torch

from dialog_latent import hardware
from dialog_latent.kernels.linear import Linear, round_up


@pytest.mark.parametrize("bounded", [False, True])
@torch.no_grad()
def test_inference_is_close_to_float32_and_follows_new_weights(bounded):
    torch.manual_seed(0)
    layer, inputs = Linear(64, 48, bounded=bounded).eval(), torch.randn(37, 64).tanh()
    for _ in range(2):
        plain = torch.nn.functional.linear(inputs, layer.weight, layer.bias)
        assert (layer(inputs) - plain).norm() < 0.02 * plain.norm()
        layer.load_state_dict(Linear(64, 48).state_dict())


def fused_step(layer):
    layer.weight.grad = torch.randn_like(layer.weight)
    torch.optim.AdamW([layer.weight], lr=1, fused=True).step()


@pytest.mark.parametrize(
    "update",
    [
        fused_step,
        lambda layer: layer.weight.data.mul_(-1),
        lambda layer: layer.weight[7, 3:4].fill_(50),
        lambda layer: setattr(layer.weight, "data", torch.randn(48, 64)),
    ],
)
@torch.no_grad()
def test_int8_weights_follow_any_update(monkeypatch, update):
    monkeypatch.setattr(hardware, "has_int8", lambda device: True)
    torch.manual_seed(0)
    layer, inputs = Linear(64, 48).eval(), torch.randn(5, 64)
    before = layer(inputs)
    rounded = layer._int8
    assert layer(inputs).equal(before) and layer._int8 is rounded
    update(layer)
    fresh = Linear(64, 48).eval()
    fresh.load_state_dict(layer.state_dict())
    assert layer(inputs).equal(fresh(inputs)) and not layer(inputs).equal(before)


@pytest.mark.skipif(not hardware.has_int8(torch.device("cpu")), reason="this CPU has no VNNI")
@torch.no_grad()
def test_an_int8_row_does_not_depend_on_its_batch():
    torch.manual_seed(0)
    layer, inputs = Linear(300, 1000).eval(), torch.randn(200, 300)
    assert torch.equal(layer(inputs), torch.cat([layer(rows) for rows in inputs.split(3)]))


def test_large_float32_products_have_torchs_gradients(monkeypatch):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    torch.manual_seed(0)
    layer, inputs = Linear(300, 400), torch.randn(200, 300, requires_grad=True)
    plain = torch.nn.functional.linear(inputs, layer.weight, layer.bias)
    leaves = [inputs, layer.weight, layer.bias]
    gradients = [
        torch.autograd.grad(each.square().sum(), leaves) for each in (layer(inputs), plain)
    ]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-4)


def test_rounding_up_wastes_little_and_leaves_few_sizes():
    assert all(count <= round_up(count) <= count * 1.125 for count in range(5000))
    assert len({round_up(count) for count in range(5000)}) < 100
