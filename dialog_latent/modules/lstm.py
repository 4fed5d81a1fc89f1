"""One LSTM layer over packed sequences."""

import warnings

import torch
from torch import Tensor, nn

from dialog_latent import hardware
from dialog_latent.kernels.linear import Linear
from dialog_latent.kernels.packing import Packing
from dialog_latent.kernels.recurrence import Recurrence, gather_sum, lstm_cell, recur


class Lstm(nn.Module):
    """Computes what `nn.LSTM` does, but projects each distinct input only once.

    `constant_dim` is the size of a vector, such as a latent code, that joins every input of its
    sequence.
    """

    def __init__(self, input_dim: int, hidden_dim: int, constant_dim: int = 0) -> None:
        super().__init__()
        self.input = Linear(input_dim, 4 * hidden_dim)
        self.constant = Linear(constant_dim, 4 * hidden_dim, bias=False) if constant_dim else None
        self.recurrent = Linear(hidden_dim, 4 * hidden_dim, bias=False, bounded=True)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -(hidden_dim**-0.5), hidden_dim**-0.5)

    def forward(
        self,
        inputs: Tensor,
        index: Tensor,
        packing: Packing,
        constant: Tensor | None = None,
        hidden: Tensor | None = None,
    ) -> Tensor:
        """The hidden state at each slot, whose input is `inputs[index[slot]]`.

        `constant` and the first `hidden` state have a row for each sequence.
        """
        dtype = hardware.training_dtype(inputs.device) if self.training else inputs.dtype
        inputs = inputs.to(dtype)
        constant = None if constant is None else constant.to(dtype)
        hidden = None if hidden is None else hidden[packing.order].to(dtype)
        run = self.run_on_cpu if inputs.device.type == "cpu" else self.run_in_torch
        return run(inputs, index, packing, constant, hidden)

    def run_on_cpu(
        self,
        inputs: Tensor,
        index: Tensor,
        packing: Packing,
        constant: Tensor | None,
        hidden: Tensor | None,
    ) -> Tensor:
        table, index = self.input(inputs), index[:, None]
        if self.constant is not None:
            index = torch.cat([index, len(table) + packing.rows[:, None]], 1)
            table = torch.cat([table, self.constant(constant)])
        if self.training or torch.is_grad_enabled():
            weight = self.recurrent.weight
            return Recurrence.apply(table, index, weight, hidden, packing.batch_sizes)
        steps = recur(gather_sum(table, index), packing.batch_sizes, hidden, self._add_recurrent_)
        return torch.cat([state for state, _, _ in steps])

    def run_in_torch(
        self,
        inputs: Tensor,
        index: Tensor,
        packing: Packing,
        constant: Tensor | None,
        hidden: Tensor | None,
    ) -> Tensor:
        """The operator behind `nn.LSTM`, which is cuDNN on a GPU."""
        data, weight, bias = inputs[index], self.input.weight, self.input.bias
        if self.constant is not None and constant is not None:
            data = torch.cat([data, constant[packing.rows]], 1)
            weight = torch.cat([weight, self.constant.weight], 1)
        weights = [weight, self.recurrent.weight, bias, torch.zeros_like(bias)]
        zeros = data.new_zeros(1, packing.batch_sizes[0], self.recurrent.in_features)
        with warnings.catch_warnings():
            # cuDNN copies the weights into one block, as casting them would anyway.
            warnings.filterwarnings("ignore", "RNN module weights are not part of")
            return torch.lstm(
                data,
                torch.tensor(packing.batch_sizes),
                (zeros if hidden is None else hidden[None], zeros),
                [each.to(data.dtype) for each in weights],
                has_biases=True,
                num_layers=1,
                dropout=0.0,
                train=torch.is_grad_enabled(),
                bidirectional=False,
            )[0]

    def step(self, gates: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        """The next state, outside autograd. Overwrites `gates`, the projected input."""
        return lstm_cell(self._add_recurrent_(gates, hidden), cell)[:2]

    def _add_recurrent_(self, gates: Tensor, hidden: Tensor) -> Tensor:
        return gates.add_(self.recurrent(hidden))


class BiLstm(nn.Module):
    """Reads each sequence in both directions, and joins the two last states."""

    def __init__(self, input_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.rightward = Lstm(input_dim, hidden_dim)
        self.leftward = Lstm(input_dim, hidden_dim)
        self.output_dim = 2 * hidden_dim

    def forward(self, inputs: Tensor, index: Tensor, lengths: list[int]) -> Tensor:
        """A row for each sequence. `inputs[index]` holds the sequences end to end."""
        packing = Packing(lengths, inputs.device)
        return read_both_ways(self.rightward, self.leftward, inputs, index, packing)[0]


def read_both_ways(
    rightward: Lstm, leftward: Lstm, inputs: Tensor, index: Tensor, packing: Packing
) -> tuple[Tensor, list[Tensor]]:
    """Each sequence's two last states, joined and in float32; and each LSTM's states by slot."""
    states = [
        rightward(inputs, index[packing.forward], packing),
        leftward(inputs, index[packing.backward], packing),
    ]
    return torch.cat([each.index_select(0, packing.last) for each in states], 1).float(), states
