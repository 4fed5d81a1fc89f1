"""A system's replies, before they are scored."""

from pathlib import Path
from typing import NamedTuple

from dialog_latent.reporting import run_folder
from dialog_latent.scoring.replies_file import RepliesFile, read_replies


class Source(NamedTuple):
    name: str
    replies: RepliesFile
    folder: Path | None = None
    """The run folder that they come from."""

    @classmethod
    def read(cls, path: Path) -> "Source":
        """From a replies file or a run folder."""
        replies = read_replies(run_folder.replies_path(path))
        return cls(_name(path.resolve()), replies, path if path.is_dir() else None)


def _name(path: Path) -> str:
    if path.is_dir():
        return path.name
    if path.name == run_folder.REPLIES:
        return path.parent.name
    return Path(path.name.removesuffix(".gz")).stem
