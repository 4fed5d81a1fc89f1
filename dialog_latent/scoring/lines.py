"""Numbered lines of a text file, for readers whose errors name the line."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from dialog_latent.errors import UserError

_UNDECODED = re.compile("[\udc80-\udcff]")


def numbered_lines(path: str | Path, blank: bool = False) -> Iterator[tuple[int, str]]:
    """The stripped lines of a UTF-8 file, which may be a `.gz`; the blank ones only if asked."""
    opener = gzip.open if Path(path).suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
        try:
            for number, raw in enumerate(file, start=1):
                if "\0" in raw:
                    raise UserError(f"{path}, line {number}: holds a NUL byte; save it as UTF-8")
                if not raw.isascii() and _UNDECODED.search(raw):
                    raise UserError(f"{path}, line {number}: not UTF-8 text; save it as UTF-8")
                if (line := raw.strip(" \t\n\ufeff")) or blank:
                    yield number, line
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UserError(f"{path}: not a complete gzip file") from error
