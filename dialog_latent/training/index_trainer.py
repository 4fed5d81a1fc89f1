"""The trainer of a model that only stores its training data."""

import time
from datetime import timedelta
from typing import Any, cast

from allennlp.data import DataLoader
from allennlp.models import Model
from allennlp.training import NoOpTrainer, Trainer

from dialog_latent.models.dialog_model import DialogModel
from dialog_latent.training.start_up import start_up


@Trainer.register("index")
class IndexTrainer(NoOpTrainer):
    def __init__(
        self,
        serialization_dir: str,
        model: Model,
        data_loader: DataLoader,
        start_from: str | None = None,
    ) -> None:
        super().__init__(serialization_dir, model)
        self._data_loader = data_loader
        self._start_from = start_from

    def train(self) -> dict[str, Any]:
        start = time.perf_counter()
        start_up(cast(DialogModel, self.model), self._data_loader, self._start_from)
        metrics = super().train()
        return metrics | {"training_duration": str(timedelta(seconds=time.perf_counter() - start))}
