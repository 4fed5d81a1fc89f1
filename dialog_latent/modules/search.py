"""The decoding loop that every model uses."""

from collections.abc import Callable

import torch
from torch import Tensor

from dialog_latent.modules.decoder import Decoder, DecoderState, Readout
from dialog_latent.modules.packing import BOUNDARY, UNKNOWN
from dialog_latent.modules.strategies import Choice, GreedyChoice

Steering = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
"""Given the unfinished rows' numbers and their tokens so far: words for each row, and what to add
to their log-probabilities. A word may be listed twice, but be raised only once."""

_ROWS_AT_ONCE = {"cpu": 1024}
_ROWS_AT_ONCE_ON_GPU = 8192
_GPU_STEPS_BETWEEN_CHECKS = 8


@torch.no_grad()
def search(
    decoder: Decoder,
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
    at_once = _ROWS_AT_ONCE.get(device.type, _ROWS_AT_ONCE_ON_GPU) // choice.group * choice.group
    # Dropping finished rows makes the host wait, so a GPU does it only now and then.
    check_every = 1 if device.type == "cpu" or choice.group > 1 else _GPU_STEPS_BETWEEN_CHECKS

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
            tokens[rows, step] = last

            if (step + 1) % check_every == 0:
                alive = (last != BOUNDARY).nonzero()[:, 0]
                if len(alive) == 0:
                    break
                if len(alive) < len(rows):
                    rows, last, state = rows[alive], last[alive], _select(state, alive)
    return [row[: row.index(BOUNDARY)] for row in tokens.tolist()]


def _select(state: DecoderState, rows: Tensor) -> DecoderState:
    return DecoderState(*(each.index_select(0, rows) for each in state))
