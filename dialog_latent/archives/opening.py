"""Opening archives, with checks that AllenNLP's own loader lacks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import Archive, load_archive
from torch.utils.serialization import config as serialization

from dialog_latent.archives.config import confine_configs
from dialog_latent.archives.unpacking import blaming, extracted
from dialog_latent.archives.weights import check_weights


@contextmanager
def unpacked(path: str | Path) -> Iterator[Path]:
    """A temporary folder with the archive's files, safe to give to AllenNLP."""
    with extracted(path) as folder:
        with blaming(path, folder, ConfigurationError):
            check_weights(folder / "weights.th")
            confine_configs(folder)
        yield folder


def open_archive(
    path: str | Path, cuda_device: int = -1, overrides: str | dict[str, Any] = ""
) -> Archive:
    """`overrides` are the caller's own, and so may name local files."""
    with (
        unpacked(path) as folder,
        blaming(path, folder, ConfigurationError),
        serialization.patch("load.mmap", True),  # type: ignore[attr-defined]
    ):
        return load_archive(folder, cuda_device, overrides)
