"""What raters are asked."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from dialog_latent.errors import UserError
from dialog_latent.files import read_json


class Rubric(NamedTuple):
    criteria: tuple[str, ...]
    """A sheet has a column for each, to be filled with a number from 1 to 5."""
    instructions: str
    shares: Mapping[str, tuple[str, int]] = {}
    """Further results: the share of a criterion's ratings that are at least so high."""
    with_human: bool = False
    """The true reply is rated too, and all replies get one spacing, which hides it."""


_OPENING = "Each row has a query, any turns that came before it, and a reply.\n"
_CLOSING = (
    'Leave a cell empty to skip it. Change nothing else, and save the sheet as "CSV UTF-8".\n'
)

_PAPER = """\
Give each reply two whole numbers from 1 to 5. Rate each on its own, and work alone.

relevance  Does the reply fit the query?
           1 unrelated   3 could follow, but is vague   5 clearly answers this query
fluency    Is the reply natural language, whatever the query?
           1 unreadable  3 clear, with mistakes         5 as a fluent speaker would say it
"""
_SENSE = """\
Imagine that the reply is said next. Under "sense", give it one whole number from 1 to 5.
Rate each reply on its own, and work alone. Pay no heed to capital letters or spacing.

5  Natural here, and made for this very conversation: it would not fit many others.
4  It follows, though it would fit many conversations or is worded a little oddly.
3  The subject is right, but it does not follow: it goes against what was said, only says it
   again, or is something that the other speaker would say.
2  It has little to do with the conversation, or is not a well-formed sentence.
1  It has no meaning.
"""

RUBRICS = {
    "paper": Rubric(("relevance", "fluency"), f"{_OPENING}{_PAPER}\n{_CLOSING}"),
    "sense": Rubric(
        ("sense",),
        f"{_OPENING}{_SENSE}\n{_CLOSING}",
        shares={"sensible": ("sense", 4), "rated_5": ("sense", 5)},
        with_human=True,
    ),
}


def load_rubric(path: Path) -> Rubric:
    """A study that names no rubric has the paper's."""
    try:
        return RUBRICS[read_json(path)["name"] if path.is_file() else "paper"]
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path}: not a file that `rate make` wrote") from error
