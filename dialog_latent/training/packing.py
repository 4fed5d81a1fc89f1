"""Writes a finished run's archive."""

import io
import json
import tarfile
from pathlib import Path

from dialog_latent.files import atomic, read_json

ARCHIVE = "model.tar.gz"
_MOST_COMPRESSED_BYTES = 100_000_000
"""Weights shrink by less than a tenth, which for larger ones is not worth the wait."""


def pack(folder: Path, weights: str = "best.th") -> Path:
    """As AllenNLP's `archive_model`, but whole or not at all, and naming no path or user."""
    config = read_json(folder / "config.json")
    members = {"weights.th": folder / weights}
    for pattern in ("vocabulary", "meta.json", *(config.get("include_in_archive") or ())):
        members |= {path.relative_to(folder).as_posix(): path for path in folder.glob(pattern)}
    level = 6 if (folder / weights).stat().st_size <= _MOST_COMPRESSED_BYTES else 0
    with (
        atomic(folder / ARCHIVE) as partial,
        partial.open("wb") as file,
        tarfile.open(ARCHIVE, "w:gz", file, compresslevel=level, dereference=True) as archive,
    ):
        text = json.dumps(config, indent=4).encode()
        entry = tarfile.TarInfo("config.json")
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text))
        for name, path in members.items():
            archive.add(path, name, filter=_anonymous)
    return folder / ARCHIVE


def _anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return None if Path(entry.name).name.startswith(".") else entry
