"""Opening archives, with checks that AllenNLP's own loader lacks."""

import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from allennlp.models.archival import Archive, load_archive

from dialog_latent.dataset_readers.assets import Assets
from dialog_latent.errors import UserError


@contextmanager
def unpacked(path: str | Path) -> Iterator[Path]:
    """A temporary folder with the archive's files. A run folder stands for its archive."""
    path = Path(path) / "model.tar.gz" if Path(path).is_dir() else Path(path)
    if not path.is_file():
        raise UserError(f"{path}: no such archive")
    with tempfile.TemporaryDirectory() as folder:
        try:
            with tarfile.open(path, "r:gz") as archive:
                archive.extractall(folder, filter="data")
            Assets(folder).manifest()
        except (tarfile.TarError, EOFError, zlib.error, UserError) as error:
            raise UserError(f"{path}: cannot be opened: {error}") from error
        yield Path(folder)


def open_archive(
    path: str | Path, cuda_device: int = -1, overrides: str | dict[str, Any] = ""
) -> Archive:
    with unpacked(path) as folder:
        return load_archive(folder, cuda_device, overrides)
