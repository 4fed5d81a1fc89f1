"""Writes many replies to each context with a transformer, which reads the context only once."""

from collections.abc import Sequence

import torch
from torch import Tensor

from dialog_latent.modules.decoders.dialog_decoder import DialogDecoder, Turns
from dialog_latent.modules.decoders.transformer import attention, causal

_EVERYONE = -1


class _Memory:
    """The keys and values of one context, then of its replies' tokens in the order written.

    A mask shows each reply the context and its own tokens, so nothing moves when another ends.
    """

    def __init__(self, decoder: DialogDecoder, context_length: int, room: int) -> None:
        model, capacity = decoder.transformer, context_length + room
        layers = len(model.lower) + len(model.upper)
        self._table = model.words.new_empty(
            layers, 2, model.heads, capacity, model.dim // model.heads
        )
        self._owners = torch.full((capacity,), _EVERYONE, device=model.words.device)
        self._start, self._stop = 0, context_length

    def advance(self, rows: Tensor) -> None:
        """Makes room for the next token of each of these rows."""
        self._start, self._stop = self._stop, self._stop + len(rows)
        self._owners[self._start : self._stop] = rows
        owners = self._owners[: self._stop]
        self._mask = torch.where((owners == rows[:, None]) | (owners == _EVERYONE), 0.0, -torch.inf)

    def store(self, layer: int, projected: Tensor) -> None:
        self._table[layer, :, :, self._start : self._stop] = projected[1:]

    def attend(self, layer: int, projected: Tensor) -> Tensor:
        self.store(layer, projected)
        keys, values = self._table[layer, :, :, : self._stop]
        return attention(projected[0], keys, values, self._mask)


class Continuation:
    """A `DecoderState` whose rows are `draws[i]` replies to each context i.

    `codes` has a row for each turn of `contexts`, and `reply_codes` for each reply.
    """

    def __init__(
        self,
        decoder: DialogDecoder,
        contexts: Turns,
        codes: Tensor,
        reply_codes: Tensor,
        draws: Sequence[int],
        max_length: int,
    ) -> None:
        self._decoder, self.output_layer = decoder, decoder.softmax
        lengths = contexts.lengths
        self._memories = [
            _Memory(decoder, length, count * max_length)
            for length, count in zip(lengths, draws, strict=True)
        ]
        self._contexts = torch.repeat_interleave(torch.tensor(draws, device=codes.device))
        self._rows = torch.arange(len(reply_codes), device=codes.device)
        self._positions = torch.tensor(lengths, device=codes.device)[self._contexts]
        self._conditions = decoder.condition(reply_codes, [True] * len(reply_codes))

        def attend(layer: int, projected: Tensor) -> Tensor:
            parts = projected[:, :, : sum(lengths)].split(lengths, 2)
            for memory, part in zip(self._memories, parts, strict=True):
                memory.store(layer, part)
            return causal(lengths)(layer, projected)

        if contexts.sentences:
            decoder.states(codes, contexts, attend)

    def step(self, tokens: Tensor) -> Tensor:
        numbers, counts = torch.unique_consecutive(self._contexts[self._rows], return_counts=True)
        memories, sizes = [self._memories[each] for each in numbers.tolist()], counts.tolist()
        for memory, rows in zip(memories, self._rows.split(sizes), strict=True):
            memory.advance(rows)

        def attend(layer: int, projected: Tensor) -> Tensor:
            parts = zip(memories, projected.split(sizes, 2), strict=True)
            return torch.cat([memory.attend(layer, part) for memory, part in parts], 1)

        hidden = self._decoder.transformer(tokens, self._positions, self._conditions, attend)
        self._positions = self._positions + 1
        return hidden

    def select(self, rows: Tensor) -> None:
        self._rows, self._positions = self._rows[rows], self._positions[rows]
        self._conditions = self._conditions[rows]
