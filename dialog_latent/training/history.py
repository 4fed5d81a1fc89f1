"""A run's metrics, epoch by epoch, under AllenNLP's names."""

import math
from datetime import timedelta
from pathlib import Path
from typing import Any

from allennlp.training.metric_tracker import MetricTracker

from dialog_latent.files import read_json, write_json


class History:
    def __init__(self, folder: Path, tracker: MetricTracker, epochs_completed: int) -> None:
        self._folder = folder
        self._tracker = tracker
        last = self._file(epochs_completed - 1)
        self._latest: dict[str, Any] = read_json(last) if last.exists() else {}

    def add_training(self, metrics: dict[str, float], epoch: int) -> None:
        self._latest["epoch"] = epoch
        for key, value in metrics.items():
            self._latest[f"training_{key}"] = value
            if key.endswith("_memory_MB"):
                self._latest[f"peak_{key}"] = max(value, self._latest.get(f"peak_{key}", 0))

    def add_validation(self, metrics: dict[str, float], epoch: int) -> float:
        """Returns the score that picks the best epoch."""
        tracker = self._tracker
        score = tracker.combined_score(metrics)
        # No later score would compare as better than a NaN.
        worst = {name: -sign * math.inf for sign, name in tracker.tracked_metrics}
        tracker.add_metrics(worst if math.isnan(score) else metrics)
        if tracker.is_best_so_far():
            tracker.best_epoch, tracker.best_epoch_metrics = epoch, metrics
        self._latest |= {f"validation_{key}": value for key, value in metrics.items()}
        return score

    def summary(self, seconds: float) -> dict[str, Any]:
        best = {f"best_validation_{k}": v for k, v in self._tracker.best_epoch_metrics.items()}
        clock = {"seconds_spent": seconds, "training_duration": str(timedelta(seconds=seconds))}
        return self._latest | clock | {"best_epoch": self._tracker.best_epoch} | best

    def write(self, summary: dict[str, Any]) -> None:
        write_json(self._file(summary["epoch"]), summary)

    def _file(self, epoch: int) -> Path:
        return self._folder / f"metrics_epoch_{epoch}.json"
