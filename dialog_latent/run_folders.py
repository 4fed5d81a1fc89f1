"""Which stage 1 a second stage means when it is not told."""

import os
from pathlib import Path

from dialog_latent.archives.assets import Assets, Manifest
from dialog_latent.errors import UserError
from dialog_latent.files import read_json
from dialog_latent.settings import DEFAULTS, VAE_IS_DEFAULT

_MANIFEST = "assets/manifest.json"
_ALIKE = ("cleaning", "tokenization", "training_digest")


def choose_stage_one(archive: str, serialization_dir: str | Path, manifest: Manifest) -> str:
    """`archive`, unless that is only the default and a newer stage 1 of the same data lies beside
    this run. One in a folder named `vae` is then taken, and any other must be asked for.

    `manifest` is the run's, which need not have been saved yet.
    """
    if archive != DEFAULTS["DIALOG_VAE"] or not os.environ.get(VAE_IS_DEFAULT):
        return archive
    run, default = Path(os.path.abspath(serialization_dir)), Path(archive).absolute()
    beside = [path for path in run.parent.glob("*/model.tar.gz") if _suits(path, run, manifest)]
    if not beside:
        return archive
    candidates = [default, *beside] if _suits(default, run, manifest) else beside
    newest = max(candidates, key=lambda path: path.stat().st_mtime)
    if newest == default:
        return archive
    if newest.parent.name != "vae" and len(candidates) > 1:
        names = " or ".join(sorted({os.path.relpath(path.parent) for path in candidates}))
        raise UserError(f"stage 1 could be {names}: set DIALOG_VAE to the one that you mean")
    return str(newest)


def _suits(archive: Path, run: Path, ours: Manifest) -> bool:
    """Whether this is a stage 1 of the run's data, and was there when the run was started."""
    try:
        theirs, saved = Assets(archive.parent).manifest(), run / _MANIFEST
        return (
            read_json(archive.with_name("config.json"))["dataset_reader"]["unit"] != "pairs"
            and all(getattr(theirs, key) == getattr(ours, key) for key in _ALIKE)
            and (not saved.exists() or archive.stat().st_mtime <= saved.stat().st_mtime)
        )
    except (OSError, UserError, LookupError, TypeError):  # Not a run of ours.
        return False
