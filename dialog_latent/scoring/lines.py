"""Numbered lines of a text file, for readers whose errors name the line."""

import gzip
from collections.abc import Iterator
from pathlib import Path

from dialog_latent.errors import UserError


def numbered_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """The stripped, non-blank lines of a UTF-8 file, which may be a `.gz`."""
    with gzip.open(path) if Path(path).suffix == ".gz" else open(path, "rb") as file:
        number = 0
        try:
            for number, raw in enumerate(file, start=1):
                if line := raw.decode("utf-8-sig").strip(" \t\r\n"):
                    yield number, line
        except UnicodeDecodeError as error:
            raise UserError(f"{path}, line {number}: not UTF-8 text; save it as UTF-8") from error
        except (gzip.BadGzipFile, EOFError) as error:
            raise UserError(f"{path}: not a complete gzip file") from error
