import pytest
import torch
from torch import nn

from dialog_latent.kernels.packing import Packing
from dialog_latent.modules.lstm import BiLstm, Lstm

CPU = torch.device("cpu")


def relative_error(ours, plain):
    return float(((ours.float() - plain).norm() / plain.norm().clamp(min=1e-9)).detach())


def plain_lstm(lstm, sequences, constant=None, hidden=None):
    """nn.LSTM with the same weights, one sequence at a time."""
    weight = lstm.input.weight
    if constant is not None:
        weight = torch.cat([weight, lstm.constant.weight], 1)
    weights = {
        "weight_ih_l0": weight,
        "weight_hh_l0": lstm.recurrent.weight,
        "bias_ih_l0": lstm.input.bias,
        "bias_hh_l0": torch.zeros_like(lstm.input.bias),
    }
    plain = nn.LSTM(weight.size(1), lstm.recurrent.in_features)
    outputs = []
    for row, inputs in enumerate(sequences):
        state = None
        if constant is not None:
            inputs = torch.cat([inputs, constant[row].expand(len(inputs), -1)], 1)
            state = (hidden[row][None], torch.zeros_like(hidden[row][None]))
        outputs.append(torch.func.functional_call(plain, weights, (inputs, state))[0])
    return torch.cat(outputs)


@pytest.mark.parametrize("lengths", [[3, 7, 1, 7, 4], [1], [1, 1], [9] * 70])
@pytest.mark.parametrize("conditioned", [False, True])
@pytest.mark.parametrize(
    ("mode", "path", "tolerance"),
    [
        ("float32", "run_on_cpu", 1e-4),
        ("float32", "run_in_torch", 1e-4),
        ("auto", "run_on_cpu", 0.03),
    ],
)
def test_outputs_and_gradients_equal_torchs(
    precision, monkeypatch, lengths, conditioned, mode, path, tolerance
):
    precision(mode)
    torch.manual_seed(0)
    lstm = Lstm(12, 256, constant_dim=5 * conditioned)
    monkeypatch.setattr(lstm, "run_on_cpu", getattr(lstm, path))
    table = torch.randn(6, 12, requires_grad=True)
    index = torch.randint(6, (sum(lengths),))
    extra = [torch.rand(len(lengths), size, requires_grad=True) for size in (5, 256)] * conditioned
    packing = Packing(lengths, CPU)

    ours = lstm(table, index[packing.forward], packing, *extra)
    plain = plain_lstm(lstm, table[index].split(lengths), *extra)[packing.forward]

    assert relative_error(ours, plain) < tolerance
    probe, leaves = torch.randn_like(plain), [table, *extra, *lstm.parameters()]
    gradients = [torch.autograd.grad((each * probe).sum(), leaves) for each in (ours, plain)]
    for our_gradient, plain_gradient in zip(*gradients, strict=True):
        assert relative_error(our_gradient, plain_gradient) < tolerance


@pytest.mark.parametrize(("mode", "tolerance"), [("float32", 1e-4), ("auto", 0.03)])
def test_inference_reads_both_directions(precision, mode, tolerance):
    precision(mode)
    torch.manual_seed(0)
    lstm, inputs, lengths = BiLstm(16, 32).eval(), torch.randn(11, 16), [2, 6, 3]
    with torch.no_grad():
        ours = lstm(inputs, torch.arange(11), lengths)
        plain = [
            torch.cat(
                [plain_lstm(lstm.rightward, [s])[-1], plain_lstm(lstm.leftward, [s.flip(0)])[-1]]
            )
            for s in inputs.split(lengths)
        ]
    assert relative_error(ours, torch.stack(plain)) < tolerance
