"""The LSTM recurrence for CPUs, with a hand-derived backward pass.

Autograd would multiply out a weight gradient at every step. Here it is one product at the end.
Gates are in torch's order: input, forget_gate, candidate, output.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, pad

from dialog_latent.kernels.linear import add_product_, matmul, round_up

_ROWS_PER_SHAPE = 8
_sigmoid_backward = torch.ops.aten.sigmoid_backward.grad_input
_tanh_backward = torch.ops.aten.tanh_backward


def lstm_cell(gates: Tensor, cell: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
    """One step: the hidden state, the cell and its tanh. Activates `gates` in place."""
    input_gate, forget_gate, candidate, output_gate = gates.chunk(4, 1)
    squashed = _tanh(candidate)
    gates.sigmoid_()
    candidate.copy_(squashed)
    new_cell = squashed.mul_(input_gate)
    if cell is not None:
        new_cell.addcmul_(forget_gate, cell)
    squashed = _tanh(new_cell)
    return output_gate * squashed, new_cell, squashed


def _tanh(inputs: Tensor) -> Tensor:
    # torch's float32 tanh costs eight sigmoids. bfloat16 has too few bits for the subtraction.
    if inputs.dtype == torch.float32 and inputs.device.type == "cpu":
        return inputs.mul(2).sigmoid_().mul_(2).sub_(1)
    return inputs.contiguous().tanh()


def recur(
    gates: Tensor,
    batch_sizes: list[int],
    hidden: Tensor | None,
    add_recurrent_: Callable[[Tensor, Tensor], Tensor],
) -> list[tuple[Tensor, Tensor, Tensor]]:
    """`lstm_cell` at every step of packed, projected inputs."""
    steps = []
    cell = None
    for step in gates.split(batch_sizes):
        if hidden is not None:
            add_recurrent_(step, hidden[: len(step)])
        steps.append(lstm_cell(step, None if cell is None else cell[: len(step)]))
        hidden, cell, _ = steps[-1]
    return steps


def _add_step_(total: Tensor, states: Tensor, weight: Tensor, sequences: int) -> Tensor:
    """`total += states @ weight`.

    Sequences of uneven length give every step another number of rows. oneDNN would compile a
    kernel for each, which takes longer than the product, so the rows are padded. Steps that hold
    all the `sequences` share one kernel anyway.
    """
    if len(states) < sequences and (padding := -len(states) % _ROWS_PER_SHAPE):
        return total.add_(matmul(pad(states, (0, 0, 0, padding)), weight)[:-padding])
    return add_product_(total, states, weight)


def gather_sum(table: Tensor, index: Tensor) -> Tensor:
    """`table[index].sum(1)`."""
    return embedding_bag(index, table, mode="sum")


class Recurrence(torch.autograd.Function):
    """Hidden states of an LSTM whose projected inputs are `gather_sum(table, index)`."""

    @staticmethod
    def forward(
        ctx: Any,
        table: Tensor,
        index: Tensor,
        weight: Tensor,
        first: Tensor | None,
        batch_sizes: list[int],
    ) -> Tensor:
        weight = weight.detach().to(table.dtype)
        transposed = weight.t()
        gates = gather_sum(table.detach(), index)
        steps = recur(
            gates, batch_sizes, first, lambda g, h: _add_step_(g, h, transposed, batch_sizes[0])
        )
        ctx.state = (gates, steps, index, len(table), weight, first, batch_sizes)
        return torch.cat([hidden for hidden, _, _ in steps])

    @staticmethod
    def backward(ctx: Any, grad_outputs: Tensor) -> tuple[Tensor | None, ...]:
        gates, steps, index, table_rows, weight, first, batch_sizes = ctx.state
        del ctx.state
        slots = len(gates)
        # Slots that had a previous state take part in the weight gradient, padded to a usual size.
        skipped = batch_sizes[0] if first is None else 0
        padding = round_up(slots - skipped) - (slots - skipped)
        padded_grads = gates.new_empty(slots + padding, gates.size(1))
        padded_grads[slots:] = 0
        grad_gates = padded_grads[:slots]

        step_gates, step_grads = gates.split(batch_sizes), grad_gates.split(batch_sizes)
        grad_hiddens = grad_outputs.clone().split(batch_sizes)
        carried = None
        for step in reversed(range(len(batch_sizes))):
            input_gate, forget_gate, candidate, output_gate = step_gates[step].chunk(4, 1)
            d_input, d_forget, d_candidate, d_output = step_grads[step].chunk(4, 1)
            d_hidden, squashed = grad_hiddens[step], steps[step][2]
            d_cell = _tanh_backward(d_hidden * output_gate, squashed)
            if carried is not None:
                d_cell[: len(carried)].add_(carried)
            _sigmoid_backward(d_hidden.mul_(squashed), output_gate, grad_input=d_output)
            _sigmoid_backward(d_cell * candidate, input_gate, grad_input=d_input)
            _tanh_backward.grad_input(d_cell * input_gate, candidate, grad_input=d_candidate)
            if step == 0:
                d_forget.zero_()
                break
            rows = batch_sizes[step]
            _sigmoid_backward(d_cell * steps[step - 1][1][:rows], forget_gate, grad_input=d_forget)
            carried = d_cell.mul_(forget_gate)
            _add_step_(grad_hiddens[step - 1][:rows], step_grads[step], weight, batch_sizes[0])

        previous = [] if first is None else [first]
        previous += [state[0][:rows] for state, rows in zip(steps, batch_sizes[1:], strict=False)]
        previous.append(gates.new_zeros(padding, weight.size(1)))
        grad_weight = matmul(padded_grads[skipped:].t(), torch.cat(previous)).float()
        grad_first = None if first is None else matmul(step_grads[0], weight)

        # Summing by bags accumulates in float32, where `index_add_` would round at every term.
        used, order = index.flatten().sort(stable=True)
        offsets = torch.searchsorted(used, torch.arange(table_rows))
        sources = order // index.size(1)
        grad_table = embedding_bag(sources, grad_gates, offsets, mode="sum")
        return grad_table, None, grad_weight, grad_first, None
