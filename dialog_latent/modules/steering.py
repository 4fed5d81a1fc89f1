"""Nudges a decoder towards a context's keywords and away from repeating itself."""

from typing import NamedTuple

import torch
from torch import Tensor


class KeywordSteering(NamedTuple):
    """Each row's `keywords` get their `bonuses` until they are used. No word pair comes twice,
    and a word that has been used loses its `repeat_penalties`.
    """

    keywords: Tensor
    """shape: (rows, keywords)"""
    bonuses: Tensor
    repeat_penalties: Tensor
    """shape: (words,)"""

    def __call__(self, rows: Tensor, written: Tensor) -> tuple[Tensor, Tensor]:
        keywords = self.keywords[rows]
        used = (keywords[:, :, None] == written[:, None, :]).any(2)
        penalties = -self.repeat_penalties[written]
        penalties[:, 1:].masked_fill_(written[:, :-1] == written[:, -1:], -torch.inf)
        bonuses = self.bonuses[rows].masked_fill_(used, 0)
        return torch.cat([keywords, written], 1), torch.cat([bonuses, penalties], 1)
