"""Nudges a decoder towards a context's keywords and away from repeating itself."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

Steering = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
"""Given the unfinished rows' numbers and their tokens so far: tokens for each row, and what to add
to their log-probabilities. A token may be listed twice, but be raised only once."""


@dataclass
class KeywordSteering:
    """Each row's `keywords` get their `bonuses` until they are used. No word pair comes twice.

    Before `min_length`, one of the `stops` never follows another: a decoder that may not end would
    fill up with punctuation.
    """

    keywords: Tensor
    """shape: (rows, keywords)"""
    bonuses: Tensor
    stops: Tensor
    min_length: int

    def __call__(self, rows: Tensor, written: Tensor) -> tuple[Tensor, Tensor]:
        keywords = self.keywords[rows]
        used = (keywords[:, :, None] == written[:, None, :]).any(2)
        bonuses = self.bonuses[rows].masked_fill_(used, 0)
        bans = torch.where(written[:, :-1] == written[:, -1:], -torch.inf, 0.0)
        words, shifts = [keywords, written[:, 1:]], [bonuses, bans]
        if 0 < written.size(1) < self.min_length:
            stopped = (written[:, -1:] == self.stops).any(1, keepdim=True)
            words.append(self.stops.expand(len(rows), -1))
            shifts.append(torch.where(stopped, -torch.inf, 0.0).expand(-1, len(self.stops)))
        return torch.cat(words, 1), torch.cat(shifts, 1)
