"""Causal attention over tokens that are joined end to end, with no loop over their sequences.

Only attention sees padding. Many replies can follow one context, whose keys are kept once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention


class Attention:
    """One pass through a network: its layers call this in turn.

    Each token has a place in a table of `groups` by `width`, and reads only its own group. Without
    a `mask` it reads the places up to its own.
    """

    def __init__(
        self,
        positions: Tensor,
        places: Tensor,
        groups: int,
        width: int,
        cache: "Cache | None" = None,
        mask: Tensor | None = None,
    ) -> None:
        self.positions = positions
        self._places, self._groups, self._width = places, groups, width
        self._cache, self._layer = cache, 0
        self._mask = None
        if mask is not None:
            # Padding reads everything, so that its softmax has something to weigh.
            self._mask = self._spread(torch.where(mask, 0.0, -torch.inf)[:, None])

    @classmethod
    def causal(
        cls, lengths: Sequence[int], device: torch.device, cache: "Cache | None" = None
    ) -> "Attention":
        groups, positions = torch.as_tensor(_numbered(lengths), device=device)
        width = max(lengths)
        return cls(positions, groups * width + positions, len(lengths), width, cache)

    def __call__(
        self, queries: Tensor, keys: Tensor, values: Tensor, scale: float | None = None
    ) -> Tensor:
        """What each token reads. All have the shape (tokens, heads, size)."""
        queries, keys, values = map(self._spread, (queries, keys, values))
        if self._cache is not None:
            keys, values = self._cache.store(self._layer, keys, values)
            self._layer += 1
        read = scaled_dot_product_attention(
            queries,
            keys,
            values,
            self._mask,
            is_causal=self._mask is None,
            scale=scale,
            enable_gqa=True,
        )
        read = read.transpose(1, 2).flatten(0, 1)
        return read if len(read) == len(self._places) else read.index_select(0, self._places)

    def _spread(self, rows: Tensor) -> Tensor:
        """shape: (groups, heads, width, size)"""
        if len(rows) < self._groups * self._width:
            table = rows.new_zeros(self._groups * self._width, *rows.shape[1:])
            rows = table.index_copy_(0, self._places, rows)
        return rows.unflatten(0, (self._groups, self._width)).transpose(1, 2)


class Pasts(NamedTuple):
    """A row for each sequence that goes on from a context, in the order of their contexts."""

    contexts: Tensor
    lengths: Tensor
    columns: Tensor
    """Which of its context's keys in the cache are its own past."""

    def select(self, rows: Tensor) -> "Pasts":
        return Pasts(*(each.index_select(0, rows) for each in self))


class Cache:
    """The keys and values of some contexts, then of all that follows each, in the order read.

    A mask shows each reply its context and its own tokens. So nothing moves when another reply
    ends, or when one beam takes over another's past. `room` is how many tokens may follow each.
    """

    def __init__(self, lengths: Sequence[int], room: int, device: torch.device) -> None:
        self._lengths, self._device = lengths, device
        self._capacity = max(lengths) + room
        self._start, self._stop = 0, max(lengths)
        self._layers: list[Tensor] = []

    def read_contexts(self) -> Attention:
        return Attention.causal(self._lengths, self._device, self)

    def pasts(self, counts: Sequence[int]) -> Pasts:
        """Starts `counts[i]` sequences from each context i."""
        contexts = _numbered(counts)[0]
        lengths = np.asarray(self._lengths)[contexts]
        columns = np.arange(max(self._lengths)) < lengths[:, None]
        return Pasts(
            *(torch.as_tensor(a, device=self._device) for a in (contexts, lengths, columns))
        )

    def step(self, pasts: Pasts, most: int) -> tuple[Attention, Pasts]:
        """One more token for each sequence, of which no context has more than `most`."""
        contexts, width = pasts.contexts, min(most, len(pasts.contexts))
        slots = torch.arange(len(contexts), device=self._device)
        slots = slots - torch.searchsorted(contexts, contexts)
        own = slots[:, None] == torch.arange(width, device=self._device)
        attention, columns = self._append(pasts.lengths, pasts, slots, own)
        return attention, Pasts(contexts, pasts.lengths + 1, columns)

    def follow(self, lengths: Sequence[Sequence[int]]) -> Attention:
        """Whole sequences at once: for each context, the lengths of those that follow it."""
        totals = list(map(sum, lengths))
        offsets = _numbered([length for own in lengths for length in own])[1]
        slots, columns = _numbered(totals)[1], np.arange(max(totals))
        own = ((slots - offsets)[:, None] <= columns) & (columns <= slots[:, None])
        offsets_, slots_, own_ = (
            torch.as_tensor(each, device=self._device) for each in (offsets, slots, own)
        )
        pasts = self.pasts(totals)
        return self._append(pasts.lengths + offsets_, pasts, slots_, own_)[0]

    def store(self, layer: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """Keeps this pass's keys and values, and returns all so far."""
        if layer == len(self._layers):
            groups, heads, _, size = keys.shape
            self._layers.append(keys.new_empty(2, groups, heads, self._capacity, size))
        table = self._layers[layer]
        table[0, :, :, self._start : self._stop] = keys
        table[1, :, :, self._start : self._stop] = values
        return table[0, :, :, : self._stop], table[1, :, :, : self._stop]

    def _append(
        self, positions: Tensor, pasts: Pasts, slots: Tensor, own: Tensor
    ) -> tuple[Attention, Tensor]:
        width = own.size(1)
        self._start, self._stop = self._stop, self._stop + width
        mask = torch.cat([pad(pasts.columns, (0, self._start - pasts.columns.size(1))), own], 1)
        places = pasts.contexts * width + slots
        return Attention(positions, places, len(self._lengths), width, self, mask), mask


def _numbered(lengths: Sequence[int]) -> np.ndarray:
    """For sequences joined end to end: each item's sequence, and its place within it."""
    numbers = np.repeat(np.arange(len(lengths)), lengths)
    return np.stack([numbers, np.arange(len(numbers)) - np.cumsum([0, *lengths])[numbers]])
