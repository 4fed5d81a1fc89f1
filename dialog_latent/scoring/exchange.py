"""The unit that is scored."""

from collections.abc import Sequence
from typing import NamedTuple


class Exchange(NamedTuple):
    """One line of a replies file. All text is as written, not yet cleaned or tokenised."""

    context: Sequence[str]
    references: Sequence[str]
    responses: Sequence[str]
