"""Which stage 1 a second stage means when it is not told."""

import logging
import os
from pathlib import Path

from dialog_latent.errors import UserError
from dialog_latent.files import read_json
from dialog_latent.settings import DEFAULTS, VAE_IS_DEFAULT

logger = logging.getLogger(__name__)

_MANIFEST = "assets/manifest.json"


def choose_stage_one(archive: str, serialization_dir: str | Path) -> str:
    """`archive`, unless that is only the default and a newer stage 1 of the same data lies beside
    this run. One in a folder named `vae` is then taken, and any other must be asked for.
    """
    if archive != DEFAULTS["DIALOG_VAE"] or not os.environ.get(VAE_IS_DEFAULT):
        return archive
    run, default = Path(os.path.abspath(serialization_dir)), Path(archive).absolute()
    beside = [path for path in run.parent.glob("*/model.tar.gz") if _suits(path, run)]
    if not beside:
        return archive
    candidates = [default, *beside] if _suits(default, run) else beside
    newest = max(candidates, key=lambda path: path.stat().st_mtime)
    if newest == default:
        return archive
    if newest.parent.name != "vae" and len(candidates) > 1:
        names = " or ".join(sorted({os.path.relpath(path.parent) for path in candidates}))
        raise UserError(f"stage 1 could be {names}: set DIALOG_VAE to the one that you mean")
    logger.warning("Stage 1 is %s. Set DIALOG_VAE to choose another.", os.path.relpath(newest))
    return str(newest)


def _suits(archive: Path, run: Path) -> bool:
    """Whether this is a stage 1 of the run's data, and was there when the run was started."""
    try:
        theirs, ours = read_json(archive.parent / _MANIFEST), read_json(run / _MANIFEST)
        return (
            read_json(archive.with_name("config.json"))["dataset_reader"]["unit"] != "pairs"
            and all(theirs[key] == ours[key] for key in ("cleaning", "training_digest"))
            and archive.stat().st_mtime <= (run / _MANIFEST).stat().st_mtime
        )
    except (OSError, UserError, LookupError, TypeError):  # Not a run of ours.
        return False
