"""What a run writes in its folder, and replacing that without losing anything."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from dialog_latent.errors import UserError

logger = logging.getLogger(__name__)

_WRITTEN = (
    *("config.json", "meta.json", "metrics.json", "metrics_epoch_[0-9]*.json", "model.tar.gz"),
    *("best.th", "frozen.th", "model_state_e[0-9]*.th", "training_state_e[0-9]*.th"),
    *("vocabulary", "assets", "out.log", "out_worker[0-9]*.log", ".partial-*"),
)
_WRITTEN_IF_IT_HOLDS = (("private", "digest.json"), ("private", "stage_one.json"), ("log", "train"))
"""Folders whose names a user could well have chosen too."""
# The earlier run's files are all in the first, or on their way into or out of the second.
_ASIDE, _MOVING = ".replaced", ".moving"
_LOCK, _REPLIES = ".fit.lock", "replies.jsonl"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps every other `train` and `fit` out of it."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise UserError(f"another train or fit is running in {folder}") from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes no open file.
                (folder / _LOCK).unlink()


def entries(folder: Path) -> list[Path]:
    """What the folder holds besides its lock."""
    return [path for path in folder.iterdir() if path.name != _LOCK] if folder.exists() else []


def has_checkpoint(folder: Path) -> bool:
    return any(folder.glob("model_state_e[0-9]*.th"))


def written_by_a_run(folder: Path) -> list[Path]:
    marked = {name for name, mark in _WRITTEN_IF_IT_HOLDS if (folder / name / mark).exists()}
    return [path for pattern in (*_WRITTEN, *marked) for path in folder.glob(pattern)]


def clear(folder: Path) -> None:
    for path in written_by_a_run(folder):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


@contextmanager
def fresh_run(folder: Path, force: bool) -> Iterator[None]:
    """Makes room for a run. If it ends before its first checkpoint, the folder is as it was.

    With `force`, an earlier run's files and replies are set aside until then. No other file is
    touched. The folder must be `locked`.
    """
    settle(folder)
    if entries(folder):
        is_run = (folder / "config.json").exists() and (folder / "meta.json").exists()
        if not is_run:
            raise UserError(f"{folder} holds files that are no training run: choose a new folder")
        if not force:
            raise UserError(
                f"{folder} holds a run: --recover carries it on, and --force replaces it"
            )
    try:
        (folder / _MOVING).mkdir()
        for path in (*written_by_a_run(folder), *folder.glob(_REPLIES)):
            path.rename(folder / _MOVING / path.name)
        (folder / _MOVING).rename(folder / _ASIDE)
        if kept := sorted(path.name for path in entries(folder) if path.name != _ASIDE):
            logger.warning("Kept, as training did not write them: %s", ", ".join(kept))
        yield
    finally:
        settle(folder)


def settle(folder: Path) -> None:
    """Drops the run that was set aside, or brings it back. A kill may have left that undone."""
    aside, moving = folder / _ASIDE, folder / _MOVING
    if aside.exists() and (has_checkpoint(folder) or (folder / "model.tar.gz").exists()):
        _keep_replies(aside / _REPLIES, folder)
        shutil.rmtree(aside)
    elif aside.exists():
        clear(folder)
        aside.rename(moving)
    if moving.exists():
        for path in moving.iterdir():
            path.rename(folder / path.name)
        moving.rmdir()


def _keep_replies(replies: Path, folder: Path) -> None:
    """Under their own name, `score` and `report` would take them for the new model's."""
    if replies.exists():
        names = (folder / f"old_replies_{number}.jsonl" for number in count(1))
        kept = replies.rename(next(path for path in names if not path.exists()))
        logger.warning("The replaced model's %s is now %s", _REPLIES, kept)
