"""The trainer of a model that only stores its training data."""

import time
from datetime import timedelta
from typing import Any

from allennlp.data import DataLoader
from allennlp.models import Model
from allennlp.training import NoOpTrainer, Trainer

from dialog_latent.training.callback import start_training_run


@Trainer.register("index")
class IndexTrainer(NoOpTrainer):
    def __init__(self, serialization_dir: str, model: Model, data_loader: DataLoader) -> None:
        super().__init__(serialization_dir, model)
        self._data_loader = data_loader

    def train(self) -> dict[str, Any]:
        start = time.perf_counter()
        start_training_run(self.model, self._data_loader)
        metrics = super().train()
        return metrics | {"training_duration": str(timedelta(seconds=time.perf_counter() - start))}
