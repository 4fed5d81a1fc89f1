"""What training leaves in a run folder."""

import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from dialog_latent.archives.assets import Assets
from dialog_latent.archives.unpacking import blaming, extracted
from dialog_latent.errors import UserError
from dialog_latent.reporting.record import measured, read_object
from dialog_latent.scoring.ngrams.model import NgramModel

REPLIES = "replies.jsonl"
MAX_POINTS = 1000
"""Over all of a run's curves, to keep its record small."""

_CURVE = re.compile(r"(training|validation)_(?!duration|start_epoch|epochs$|.*memory_MB).+")
_DURATION = re.compile(r"(?:(\d+) days?, )?(\d+):(\d+):([\d.]+)")


def replies_path(path: Path) -> Path:
    if not path.is_dir():
        return path
    if not (path / REPLIES).is_file():
        raise UserError(
            f"{path}: has no {REPLIES}; write it with `evaluate {path / 'model.tar.gz'} TEST_DATA "
            f"--predictions-output-file {path / REPLIES}`"
        )
    return path / REPLIES


def curves(folder: Path) -> dict[str, list[list[float]]]:
    points = defaultdict(list)
    for path in folder.glob("metrics_epoch_*.json"):
        epoch = path.stem.rpartition("_")[2]
        for key, value in read_object(path).items() if epoch.isdigit() else ():
            if _CURVE.fullmatch(key) and isinstance(value, int | float) and math.isfinite(value):
                points[key].append([int(epoch), float(f"{value:.4g}")])
    kept = measured(points)
    return {key: _thin(sorted(kept[key]), MAX_POINTS // len(kept)) for key in sorted(kept)}


def training_seconds(folder: Path) -> float | None:
    path = folder / "metrics.json"
    duration = read_object(path).get("training_duration") if path.is_file() else None
    if not (match := _DURATION.fullmatch(str(duration))):
        return None
    days, hours, minutes, seconds = map(float, match.groups(0))
    return round(((days * 24 + hours) * 60 + minutes) * 60 + seconds, 1)


def stage_one_seconds(folder: Path) -> float | None:
    """0 for a model of one stage. None if its first stage's folder is not to be found."""
    if (folder / "stage2").is_dir():
        return training_seconds(folder / "stage1")
    assets = Assets(folder / "stage1" if (folder / "stage1").is_dir() else folder)
    if assets.exist() and not (assets.folder / "stage_one.json").exists():
        return 0
    if assets.stage_one_source.is_file():
        stage_one = read_object(assets.stage_one_source).get("archive")
    elif (folder / "config.json").is_file():
        model = read_object(folder / "config.json").get("model")
        stage_one = model.get("pretrained_file") if isinstance(model, dict) else None
    else:
        return None
    if stage_one is None:
        return 0
    path = Path(str(stage_one))
    return training_seconds(path if path.is_dir() else path.parent)


def language_model(folder: Path, cleaning: str) -> NgramModel | None:
    """The run's n-gram model, if it has one for this cleaning.

    That of a user's own corpus lies beside the archive, where the last stage was trained.
    """
    for place in (folder, folder / "stage2", folder / "stage1"):
        if Assets(place).exist():
            with blaming(folder, place):
                return _language_model(Assets(place), cleaning)
    if not (folder / "model.tar.gz").is_file():
        return None
    with extracted(folder) as files, blaming(folder, files):
        return _language_model(Assets(files), cleaning)


def _language_model(assets: Assets, cleaning: str) -> NgramModel | None:
    try:
        return assets.scoring_language_model if assets.manifest().cleaning == cleaning else None
    except FileNotFoundError:  # Stage 1 keeps none.
        return None


def _thin(points: list[list[float]], limit: int) -> list[list[float]]:
    kept = np.linspace(0, len(points) - 1, min(len(points), max(limit, 2))).round()
    return [points[int(index)] for index in kept]
