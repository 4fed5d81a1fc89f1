"""The simulated device refuses and allows what a real one does."""

import copy

import pytest
import torch
from torch.nn.utils.rnn import pack_padded_sequence

REFUSED = {
    "sum": lambda there, here: there + here,
    "product": lambda there, here: here @ there.t(),
    "join": lambda there, here: torch.cat([there, here]),
    "view": lambda there, here: there[0].detach() * here[0],
    "layer": lambda there, here: torch.nn.Linear(2, 2)(there),
    "index": lambda there, here: here[there[0].long()],
    "gather": lambda there, here: there.index_select(0, here[0].long()),
    "write": lambda there, here: here.sum().add_(there.sum()),
    "array": lambda there, here: there.numpy(),
    "lengths": lambda there, here: torch._pack_padded_sequence(there, there[0].long(), True),
}
STAYS_THERE = {
    "number": lambda there, here: there * here.sum(),
    "index": lambda there, here: there[here[0].long()],
    "like": lambda there, here: torch.zeros_like(there) + there.new_ones(2),
    "copy": lambda there, here: copy.deepcopy(there).copy_(here),
    "move": lambda there, here: here.to(there),
    "layer": lambda there, here: torch.nn.Linear(2, 2).cuda()(there),
    "lstm": lambda there, here: (
        torch.nn.LSTM(1, 2).cuda()(pack_padded_sequence(there[..., None], [2, 1]))[0].data
    ),
}
WAITS = {
    "item": (1, lambda there: there.sum().item()),
    "if": (1, lambda there: bool(there.any())),
    "mask": (1, lambda there: there[there > 0]),
    "nonzero": (1, lambda there: there.nonzero()),
    "upload": (1, lambda there: torch.tensor([1], device=there.device)),
    "download": (1, lambda there: there.cpu()),
    "arithmetic": (0, lambda there: torch.where(there > 0, there, 0).softmax(0)[:, 0]),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused(gpu, case):
    with pytest.raises((RuntimeError, TypeError)):
        REFUSED[case](torch.ones(2, 2, device="cuda"), torch.ones(2, 2))


@pytest.mark.parametrize("case", STAYS_THERE)
def test_allowed(gpu, case):
    here = torch.ones(2, 2)
    assert STAYS_THERE[case](torch.ones(2, 2, device="cuda"), here).device.type == "cuda"
    assert here.device.type == "cpu"


@pytest.mark.parametrize("case", WAITS)
def test_waits(gpu, count_waits, case):
    there, (expected, call) = torch.ones(2, 2, device="cuda"), WAITS[case]
    assert count_waits(lambda: call(there)).total() == expected
