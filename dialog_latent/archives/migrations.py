"""Brings the files that an earlier version wrote up to date."""

from collections.abc import Callable
from pathlib import Path

from dialog_latent.archives.assets import FORMAT, Assets
from dialog_latent.files import read_json, write_json

STEPS: dict[int, list[Callable[[Path], None]]] = {
    1: [],
}
"""For each format, what turns a folder of it into the next. A step may not build from a config,
which has not been checked yet."""


def migrate(folder: Path) -> None:
    """Rewrites an unpacked archive in place. The user's own file is never changed."""
    path = Assets(folder).folder / "manifest.json"
    for version in range(read_json(path)["format"], FORMAT):
        for step in STEPS[version]:
            step(folder)
        write_json(path, read_json(path) | {"format": version + 1})
