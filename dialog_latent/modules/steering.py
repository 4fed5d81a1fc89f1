"""Nudges a decoder towards a context's keywords and away from repeating itself."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass
class KeywordSteering:
    """Each row's `keywords` get their `bonuses` until they are used. No word pair comes twice."""

    keywords: Tensor
    """shape: (rows, keywords)"""
    bonuses: Tensor

    def __call__(self, rows: Tensor, written: Tensor) -> tuple[Tensor, Tensor]:
        keywords = self.keywords[rows]
        used = (keywords[:, :, None] == written[:, None, :]).any(2)
        bonuses = self.bonuses[rows].masked_fill_(used, 0)
        bans = torch.where(written[:, :-1] == written[:, -1:], -torch.inf, 0.0)
        return torch.cat([keywords, written[:, 1:]], 1), torch.cat([bonuses, bans], 1)
