"""How far raters agree."""

from collections.abc import Iterable, Sequence

import numpy as np


def ordinal_alpha(items: Iterable[Sequence[int]]) -> float | None:
    """Krippendorff's alpha over each item's ratings: 1 is full agreement, and 0 is chance.

    None if no item has two ratings, or all ratings are the same.
    """
    pairable = [list(ratings) for ratings in items if len(ratings) > 1]
    counts = np.bincount([rating for ratings in pairable for rating in ratings] or [0])
    if np.count_nonzero(counts) < 2:
        return None
    # The ordinal distance of two ratings is the squared difference of their mean ranks.
    ranks = counts.cumsum() - counts / 2
    observed = sum(len(ratings) * ranks[ratings].var(ddof=1) for ratings in pairable)
    expected = counts.sum() * ranks.repeat(counts).var(ddof=1)
    return float(1 - observed / expected)
