"""Tables as plain text cells, before any format's escaping."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    margin: str = ""
    """Half the width of the 95% interval."""
    bold: bool = False


@dataclass
class Table:
    headings: Sequence[tuple[str, str, str]]
    """For each column: its group, its heading under that group, and its heading alone."""
    sections: Mapping[str, Sequence[Sequence[Cell]]]
    """Rows, under the title of their section, which may be empty. A row starts with its label."""
    notes: Sequence[str] = field(default_factory=list)
    signature: str = ""

    @classmethod
    def simple(
        cls, headings: Sequence[str], rows: Sequence[Sequence[Cell]], notes: Sequence[str] = ()
    ) -> "Table":
        return cls([("", heading, heading) for heading in headings], {"": rows}, notes)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each group with its number of columns; none if no column has a group."""
        groups = [group for group, _, _ in self.headings]
        return [(name, len(list(run))) for name, run in groupby(groups)] if any(groups) else []
