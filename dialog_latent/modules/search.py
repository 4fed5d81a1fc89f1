"""The decoding loop that every model uses."""

from collections.abc import Callable

import torch
from torch import Tensor

from dialog_latent.modules.decoder import Decoder, DecoderState
from dialog_latent.modules.packing import BOUNDARY, UNKNOWN

Steering = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
"""Given the unfinished rows' numbers and their tokens so far: words for each row, and what to add
to their log-probabilities. A word may be listed twice, but be raised only once."""

_ROWS_AT_ONCE = {"cpu": 1024}
_ROWS_AT_ONCE_ON_GPU = 8192
_GPU_STEPS_BETWEEN_CHECKS = 8


@torch.no_grad()
def greedy_search(
    decoder: Decoder,
    embedding: Tensor,
    codes: Tensor,
    min_length: int,
    max_length: int,
    steering: Steering | None = None,
) -> list[list[int]]:
    """A sentence for each code, without its end marker and never with the unknown token."""
    device = codes.device
    tokens = torch.full((len(codes), max_length + 1), BOUNDARY, device=device)
    banned = torch.tensor([[UNKNOWN, BOUNDARY]], device=device)
    penalties = torch.full((1, 2), -torch.inf, device=device)
    at_once = _ROWS_AT_ONCE.get(device.type, _ROWS_AT_ONCE_ON_GPU)

    for rows in torch.arange(len(codes), device=device).split(at_once):
        state, last = decoder.start(codes[rows]), tokens[rows, 0]
        for step in range(max_length):
            state = decoder.step(embedding, last, state)
            bans = 2 if step < min_length else 1
            words, shifts = (each[:, :bans].expand(len(rows), -1) for each in (banned, penalties))
            if steering is not None:
                steered, amounts = steering(rows, tokens[rows, :step])
                words, shifts = torch.cat([words, steered], 1), torch.cat([shifts, amounts], 1)
            last = decoder.softmax.best(state.hidden, words, shifts)
            tokens[rows, step] = last

            # Dropping finished rows makes the host wait, so a GPU does it only now and then.
            if device.type == "cpu" or (step + 1) % _GPU_STEPS_BETWEEN_CHECKS == 0:
                alive = (last != BOUNDARY).nonzero()[:, 0]
                if len(alive) == 0:
                    break
                if len(alive) < len(rows):
                    rows, last = rows[alive], last[alive]
                    state = DecoderState(*(each.index_select(0, alive) for each in state))
    return [row[: row.index(BOUNDARY)] for row in tokens.tolist()]
