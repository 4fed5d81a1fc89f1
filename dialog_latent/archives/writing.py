"""Packs a run into an archive that says nothing of the machine that trained it."""

import gzip
import io
import json
import tarfile
from pathlib import Path

from dialog_latent.archives.paths import without_local_paths
from dialog_latent.files import atomic, read_json

_CONFIGS = ("config.json", "stage_one.json", "tokenizer_config.json")


def write_archive(serialization_dir: str | Path, weights: str | Path = "best.th") -> Path:
    """Writes `model.tar.gz` in AllenNLP's layout, whole or not at all, and returns its path."""
    folder = Path(serialization_dir)
    files = {"weights.th": folder / weights}
    included = read_json(folder / "config.json").get("include_in_archive") or []
    for pattern in ["config.json", "meta.json", "vocabulary", "assets", *included]:
        for found in sorted(folder.glob(pattern)):
            for path in filter(Path.is_file, [found, *sorted(found.rglob("*"))]):
                if not path.name.startswith((".partial-", ".lock")):
                    files[path.relative_to(folder).as_posix()] = path

    # Weights shrink by under a tenth, and inflating them would take most of the time to open.
    with (
        atomic(folder / "model.tar.gz") as partial,
        partial.open("wb") as file,
        gzip.GzipFile("model.tar", compresslevel=0, fileobj=file, mode="wb") as stream,
        tarfile.TarFile(fileobj=stream, mode="w", copybufsize=1 << 20) as archive,
    ):
        for name, path in files.items():
            _add(archive, name, path)
    return folder / "model.tar.gz"


def _add(archive: tarfile.TarFile, name: str, path: Path) -> None:
    member = tarfile.TarInfo(name)  # `archive.add` would record the user's name.
    member.mtime = int(path.stat().st_mtime)
    if path.name in _CONFIGS:
        content = json.dumps(without_local_paths(read_json(path)), indent=1).encode()
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    else:
        member.size = path.stat().st_size
        with path.open("rb") as file:
            archive.addfile(member, file)
