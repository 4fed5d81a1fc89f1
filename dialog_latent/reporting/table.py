"""Tables as plain text cells, before any format's escaping."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

NOT_MEASURED = "–"


class Cell(NamedTuple):
    text: str
    margin: str = ""
    """What follows a ±."""
    bold: bool = False
    mark: str = ""
    """A symbol that one of the table's notes explains."""
    value: float | None = None
    """What the page sorts by, in place of the text."""
    hint: str = ""
    """What the page shows on pointing at the cell."""


class Heading(NamedTuple):
    title: str
    explanation: str = ""
    group: str = ""
    under_group: str = ""
    """A shorter title, for where the group stands above it."""
    better: int = 0
    """1 if higher is better, -1 if lower is, 0 if the column is not ranked."""

    @property
    def short(self) -> str:
        return self.under_group or self.title


@dataclass
class Table:
    headings: Sequence[Heading]
    sections: Mapping[str, Sequence[Sequence[Cell]]]
    """Rows, under the title of their section, which may be empty. A row starts with its label."""
    notes: Sequence[str] = field(default_factory=list)
    signature: str = ""

    @classmethod
    def simple(
        cls, headings: Sequence[str], rows: Sequence[Sequence[Cell]], notes: Sequence[str] = ()
    ) -> "Table":
        return cls(list(map(Heading, headings)), {"": rows}, notes)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each group with its number of columns; none if no column has a group."""
        groups = [heading.group for heading in self.headings]
        return [(name, len(list(run))) for name, run in groupby(groups)] if any(groups) else []
