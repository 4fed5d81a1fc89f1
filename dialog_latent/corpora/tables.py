"""CSV and TSV as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dialog_latent.corpora.files import decode
from dialog_latent.errors import UserError

_DELIMITERS = ",\t;|"
_HEADER_SEARCH_ROWS = 30


class Header(NamedTuple):
    columns: list[str]
    """As `column_name` spells them."""
    delimiter: str
    line: int


def read_table(path: str | Path, *required: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and stripped cells of each row under the header that has `required`.

    Cells are keyed by `column_name`. Rows above the header and empty rows are passed over.
    """
    if not Path(path).is_file():
        raise UserError(f"{path}: no such file")
    text = decode(Path(path).read_bytes(), str(path))
    header = find_header(text, {column_name(column) for column in required}.issubset)
    if header is None:
        raise UserError(f"{path}: no header row with the columns {', '.join(required)}")
    blank = dict.fromkeys(filter(None, header.columns), "")
    return ((line, blank | cells) for line, cells in rows(text, header, str(path)))


@lru_cache(maxsize=1024)
def column_name(title: str) -> str:
    """One spelling, `conversation_id`, for "Conversation ID", "conversationId" and the like."""
    return re.sub(r"[\W_]+|(?<=[a-z]{2})(?=I[dD]$)", "_", title).strip("_").lower()


def find_header(text: str, accepts: Callable[[Sequence[str]], bool]) -> Header | None:
    """The first row near the top that `accepts` takes for a header, under any delimiter."""
    top = text[:100_000]
    found = []
    for delimiter in _DELIMITERS:
        with suppress(csv.Error):
            reader = csv.reader(io.StringIO(top), delimiter=delimiter, skipinitialspace=True)
            for cells in islice(reader, _HEADER_SEARCH_ROWS):
                columns = [column_name(cell) for cell in cells]
                if accepts(columns):
                    found.append(Header(columns, delimiter, reader.line_num))
                    break
    return min(found, key=lambda header: header.line, default=None)


def rows(text: str, header: Header, name: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows under `header`. One that ends early lacks the remaining columns."""
    columns = header.columns
    named = [column for column in columns if column]
    if repeated := sorted({column for column in named if named.count(column) > 1}):
        raise UserError(f"{name}, line {header.line}: two columns are named {repeated[0]!r}")
    width = columns.index(named[-1]) + 1
    for line, cells in _cells(text, header, name):
        cells = [cell.strip() for cell in cells]
        if any(cells[width:]):
            raise UserError(
                f"{name}, line {line}: {len(cells)} cells under a header of {width}; "
                f"put quotes round text that holds {header.delimiter!r}"
            )
        if any(cells) and not _repeats_header(cells, columns):
            row = dict(zip(columns, cells, strict=False))
            row.pop("", None)
            yield line, row


def _repeats_header(cells: list[str], columns: list[str]) -> bool:
    return len(cells) == len(columns) and all(
        len(cell) <= len(column) + 4 and column_name(cell) == column
        for cell, column in zip(cells, columns, strict=True)
    )


def _cells(text: str, header: Header, name: str) -> list[tuple[int, list[str]]]:
    title, *lines = io.StringIO(text).readlines()[header.line - 1 :]
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    parsed = []
    line = header.line + 1
    try:
        for cells in reader:
            parsed.append((line, cells))
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        if plain := _unquoted(lines, header):
            return plain
        raise UserError(
            f"{name}, line {line}: a quote is left open or misplaced, or a cell is too long "
            f"({error})"
        ) from None
    # Two stray quotes would pass for one cell that spans the rows between them.
    if len(parsed) < len(lines) and '"' not in title:
        return _unquoted(lines, header) or parsed
    return parsed


def _unquoted(lines: list[str], header: Header) -> list[tuple[int, list[str]]] | None:
    """Scripts write TSV with no quoting at all, in which every line is a whole row."""
    if header.delimiter != "\t":
        return None
    plain = [(n, row.split("\t")) for n, row in enumerate(lines, header.line + 1) if row.strip()]
    return plain if all(len(row) == len(header.columns) > 1 for _, row in plain) else None
