"""An archive's files, in today's format. This needs neither torch nor AllenNLP."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dialog_latent.archives.assets import Assets
from dialog_latent.archives.members import extract
from dialog_latent.archives.migrations import migrate
from dialog_latent.errors import UserError
from dialog_latent.files import read_json

_REQUIRED = ("config.json", "weights.th", "vocabulary/non_padded_namespaces.txt")
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, AssertionError, RuntimeError)
"""What AllenNLP, torch and json raise on files that lack the expected shape."""


@contextmanager
def extracted(path: str | Path) -> Iterator[Path]:
    """A temporary folder with the archive's files. A run folder stands for its archive.

    Its configs and weights are not checked, so build nothing from them: `unpacked` is for that.
    """
    file = Path(path) / "model.tar.gz" if Path(path).is_dir() else Path(path)
    if not file.is_file():
        raise UserError(f"{file}: no such archive")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with blaming(file, folder):
            extract(file, folder)
            Assets(folder).manifest()  # First, since a newer format may fail any other check.
            for required in _REQUIRED:
                if not (folder / required).is_file():
                    raise UserError(f"it has no {required}")
            for config in config_files(folder):
                _check_json(config)
            migrate(folder)
        yield folder


def config_files(folder: Path) -> list[Path]:
    """The files that models are built from."""
    return list(filter(Path.is_file, (folder / "config.json", folder / "assets/stage_one.json")))


def _check_json(path: Path) -> None:
    try:
        read_json(path)
    except json.JSONDecodeError as error:
        raise UserError(f"{path}, line {error.lineno}: not plain JSON ({error.msg})") from error


@contextmanager
def blaming(path: str | Path, folder: Path, *others: type[Exception]) -> Iterator[None]:
    """Turns the errors that malformed files in `folder` cause into one line about the archive."""
    blamed: tuple[type[Exception], ...] = (*_MALFORMED, FileNotFoundError, *others)
    try:
        yield
    except blamed as error:
        cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        # The cause may quote the archive, whose text must not reach a terminal as control codes.
        cause = "".join(filter(str.isprintable, " ".join(cause.split())))
        cause = cause.replace(f"{folder}/", "")
        raise UserError(f"{path}: cannot be opened: {cause:.400}") from error
