"""Opening archives, with checks that AllenNLP's own loader lacks."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import Archive, load_archive

from dialog_latent.archives.assets import Assets
from dialog_latent.archives.config import confine_configs
from dialog_latent.archives.members import extract
from dialog_latent.archives.migrations import migrate
from dialog_latent.archives.weights import check_weights
from dialog_latent.errors import UserError

_REQUIRED = ("config.json", "weights.th", "vocabulary/non_padded_namespaces.txt")
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, AssertionError, RuntimeError)
"""What AllenNLP, torch and json raise on files that lack the expected shape."""


@contextmanager
def unpacked(path: str | Path) -> Iterator[Path]:
    """A temporary folder with the archive's files, safe to give to AllenNLP.

    A run folder stands for its archive.
    """
    file = Path(path) / "model.tar.gz" if Path(path).is_dir() else Path(path)
    if not file.is_file():
        raise UserError(f"{file}: no such archive")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with _blaming(file, folder):
            extract(file, folder)
            Assets(folder).manifest()  # First, since a newer format may fail any other check.
            for required in _REQUIRED:
                if not (folder / required).is_file():
                    raise UserError(f"it has no {required}")
            check_weights(folder / "weights.th")
            migrate(folder)
            confine_configs(folder)
        yield folder


def open_archive(
    path: str | Path, cuda_device: int = -1, overrides: str | dict[str, Any] = ""
) -> Archive:
    """`overrides` are the caller's own, and so may name local files."""
    with unpacked(path) as folder, _blaming(path, folder):
        return load_archive(folder, cuda_device, overrides)


@contextmanager
def _blaming(path: str | Path, folder: Path) -> Iterator[None]:
    try:
        yield
    except (*_MALFORMED, ConfigurationError, FileNotFoundError) as error:
        cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        # The cause may quote the archive, whose text must not reach a terminal as control codes.
        cause = "".join(filter(str.isprintable, " ".join(cause.split())))
        cause = cause.replace(f"{folder}/", "")
        raise UserError(f"{path}: cannot be opened: {cause:.400}") from error
