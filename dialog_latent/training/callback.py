"""Tells a model when its training starts and ends, and shows its output after each epoch."""

import logging
from typing import Any, cast

import torch
from allennlp.data import DataLoader, Field
from allennlp.models import Model
from allennlp.nn.parallel import TorchDdpAccelerator
from allennlp.training import GradientDescentTrainer, TrainerCallback
from torch.nn.parallel import DistributedDataParallel

from dialog_latent.models.dialog_model import DialogModel

logger = logging.getLogger(__name__)

_PREVIEWS = 4


def start_training_run(model: Model, loader: DataLoader) -> None:
    cast(DialogModel, model).start_training_run(_fields(loader))


def _fields(loader: DataLoader) -> list[Field]:
    return [field for instance in loader.iter_instances() for field in instance.values()]


@TrainerCallback.register("dialog")
class DialogCallback(TrainerCallback):
    def on_start(
        self, trainer: GradientDescentTrainer, is_primary: bool = True, **kwargs: Any
    ) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        start_training_run(trainer.model, trainer.data_loader)
        wrapped = trainer._ddp_wrapped_model
        if wrapped is not None and isinstance(wrapped.model, DistributedDataParallel):
            # An idle player, or a softmax cluster that a batch lacks, gets no gradient. Wrapping
            # anew also gives every replica whatever the first one has just computed.
            accelerator = TorchDdpAccelerator(
                find_unused_parameters=True, cuda_device=trainer.cuda_device
            )
            _, trainer._ddp_wrapped_model = accelerator.wrap_model(trainer.model)
        if trainer._metric_tracker.should_stop_early():
            # This run was killed just as it ran out of patience. AllenNLP would train on.
            trainer._num_epochs = trainer._start_after_epochs_completed

    def on_epoch(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any],
        epoch: int,
        is_primary: bool = True,
        **kwargs: Any,
    ) -> None:
        if is_primary and trainer._validation_data_loader is not None:
            fields = _fields(trainer._validation_data_loader)
            chosen = fields[:: max(1, len(fields) // _PREVIEWS)][:_PREVIEWS]
            with torch.no_grad():
                for line in cast(DialogModel, trainer.model).eval().preview(chosen):
                    logger.info(line)

    def on_end(self, trainer: GradientDescentTrainer, *args: Any, **kwargs: Any) -> None:
        cast(DialogModel, trainer.model).finish_training_run()
