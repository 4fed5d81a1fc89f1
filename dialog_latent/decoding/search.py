"""The decoding loop that every model uses."""

from collections.abc import Callable
from typing import Any, Protocol

import torch
from torch import Tensor

from dialog_latent.decoding.strategies import Choice, GreedyChoice
from dialog_latent.kernels.packing import BOUNDARY, UNKNOWN
from dialog_latent.modules.decoders.lstm import Readout
from dialog_latent.modules.decoders.softmax import Softmax

Steering = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
"""Given the unfinished rows' numbers and their tokens so far: words for each row, and what to add
to their log-probabilities. A word may be listed twice, but be raised only once."""

_CPU_PACE, _GPU_PACE = (1024, 1), (8192, 8)
"""The rows decoded at once, and the steps between dropping finished rows, which makes the host
wait for a GPU."""


class Writer(Protocol):
    """A decoder. Its state is a named tuple of tensors, `hidden` among them, with a row for each
    sentence being written.
    """

    softmax: Softmax

    def start(self, codes: Tensor) -> Any: ...

    def step(self, embedding: Tensor, tokens: Tensor, state: Any) -> Any: ...


@torch.no_grad()
def search(
    decoder: Writer,
    embedding: Tensor,
    codes: Tensor,
    min_length: int,
    max_length: int,
    steering: Steering | None = None,
    choice: Choice = GreedyChoice(),  # noqa: B008 (it has no state)
    readout: Readout | None = None,
) -> list[list[int]]:
    """A sentence for each code, without its end marker and never with the unknown token."""
    device = codes.device
    tokens = torch.full((len(codes), max_length + 1), BOUNDARY, device=device)
    banned = torch.tensor([[UNKNOWN, BOUNDARY]], device=device)
    penalties = torch.full((1, 2), -torch.inf, device=device)
    at_once, check_every = _CPU_PACE if device.type == "cpu" else _GPU_PACE
    if choice.group > 1:
        at_once, check_every = max(1, at_once // choice.group) * choice.group, 1

    for rows in torch.arange(len(codes), device=device).split(at_once):
        state, last = decoder.start(codes[rows]), tokens[rows, 0]
        for step in range(max_length):
            state = decoder.step(embedding, last, state)
            hidden = state.hidden if readout is None else readout(rows, state.hidden)
            bans = 2 if step < min_length else 1
            words, shifts = (each[:, :bans].expand(len(rows), -1) for each in (banned, penalties))
            if steering is not None:
                steered, amounts = steering(rows, tokens[rows, :step])
                words, shifts = torch.cat([words, steered], 1), torch.cat([shifts, amounts], 1)
            last, parents = choice(decoder.softmax, hidden, words, shifts, rows, step)
            if parents is not None:
                tokens[rows], state = tokens[rows[parents]], _select(state, parents)
            if step % check_every:  # Rows that ended since the last check stay ended.
                last = last.masked_fill(tokens[rows, step - 1] == BOUNDARY, BOUNDARY)
            tokens[rows, step] = last

            if (step + 1) % check_every == 0:
                alive = (last != BOUNDARY).nonzero()[:, 0]
                if len(alive) == 0:
                    break
                if len(alive) < len(rows):
                    rows, last, state = rows[alive], last[alive], _select(state, alive)
    return [row[: row.index(BOUNDARY)] for row in tokens.tolist()]


def _select(state: Any, rows: Tensor) -> Any:
    return state._make(each.index_select(0, rows) for each in state)
