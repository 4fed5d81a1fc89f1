"""What training leaves in a run folder, read without AllenNLP."""

import math
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from dialog_latent.archives.assets import Assets
from dialog_latent.archives.members import extract
from dialog_latent.errors import UserError
from dialog_latent.reporting.record import read_json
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
        for key, value in read_json(path).items() if epoch.isdigit() else ():
            if _CURVE.fullmatch(key) and isinstance(value, int | float) and math.isfinite(value):
                points[key].append([int(epoch), float(f"{value:.4g}")])
    return {key: _thin(sorted(points[key]), MAX_POINTS // len(points)) for key in sorted(points)}


def training_seconds(folder: Path) -> float | None:
    path = folder / "metrics.json"
    duration = read_json(path).get("training_duration") if path.is_file() else None
    if not (match := _DURATION.fullmatch(str(duration))):
        return None
    days, hours, minutes, seconds = map(float, match.groups(0))
    return round(((days * 24 + hours) * 60 + minutes) * 60 + seconds, 1)


def language_model(folder: Path, cleaning: str) -> NgramModel | None:
    """The archive's n-gram model, if it has one for this cleaning."""
    path = folder / "model.tar.gz"
    if not path.is_file():
        return None
    with tempfile.TemporaryDirectory() as name:
        assets = Assets(name)
        try:
            extract(path, Path(name))
            suits = assets.exist() and assets.manifest().cleaning == cleaning
            return assets.language_model if suits else None
        except FileNotFoundError:  # Stage 1 keeps none.
            return None
        except (ValueError, LookupError, TypeError) as error:
            raise UserError(f"{path}: not a complete model archive: {error}") from error


def _thin(points: list[list[float]], limit: int) -> list[list[float]]:
    kept = np.linspace(0, len(points) - 1, min(len(points), max(limit, 2))).round()
    return [points[int(index)] for index in kept]
