"""The trainer of every model that learns by gradient descent."""

import inspect
import logging
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.nn.parallel import TorchDdpAccelerator
from allennlp.training import GradientDescentTrainer, Trainer
from allennlp.training.trainer import TrainerCheckpoint
from allennlp.training.util import get_metrics

from dialog_latent.errors import UserError
from dialog_latent.hardware import resolve_cuda_device
from dialog_latent.models.dialog_model import DialogModel
from dialog_latent.training.best_weights import BestWeights
from dialog_latent.training.budget import Budget
from dialog_latent.training.callbacks import TimeLimit
from dialog_latent.training.history import History
from dialog_latent.training.loader import DialogLoader
from dialog_latent.training.schedules import Schedules
from dialog_latent.training.start_up import fields_of, start_up

logger = logging.getLogger(__name__)

_PREVIEWS = 4


@Trainer.register("dialog", constructor="from_partial_objects")
# A dialog model cannot train without its start-up, so it also gets this trainer when its config
# names AllenNLP's or none. Any other model still gets AllenNLP's.
@Trainer.register("gradient_descent", constructor="from_partial_objects", exist_ok=True)
class DialogTrainer(GradientDescentTrainer):
    """AllenNLP's trainer and all its keys, with the models' start-up, players and validation.

    # Parameters

    minutes : The time budget, which includes reading the data, start-up and validation.
    time_share : The share of `fit --minutes` that this config takes as the first of two.
    test_contexts : `fit` evaluates on a sample of this many, if the model is slow to reply.
    start_from : An archive whose weights training starts from.
    """

    model: DialogModel
    data_loader: DialogLoader
    _serialization_dir: str

    @classmethod
    def from_params(cls, params: Params, *args: Any, **extras: Any) -> Any:
        if not isinstance(extras["model"], DialogModel):
            plain = GradientDescentTrainer.from_partial_objects
            extras |= {"constructor_to_call": plain, "constructor_to_inspect": plain}
            return GradientDescentTrainer.from_params(params, **extras)
        loader, keys = extras["data_loader"], params.params
        if not isinstance(loader, DialogLoader):
            raise ConfigurationError("a dialog model needs data_loader.type to be dialog")
        known = {*inspect.signature(cls.from_partial_objects).parameters}
        known |= {*inspect.signature(cls.__init__).parameters}
        if unknown := sorted(keys.keys() - known):
            raise ConfigurationError(f"trainer has no key named {' or '.join(unknown)}")
        loader.accumulate(keys.get("num_gradient_accumulation_steps", 1))
        if keys.pop("use_amp", False):
            logger.info("use_amp is not needed: the models use bfloat16 wherever it is native.")
        keys["cuda_device"] = resolve_cuda_device(keys.get("cuda_device"))
        if not isinstance(extras.get("ddp_accelerator"), TorchDdpAccelerator | None):
            raise ConfigurationError("a dialog model needs distributed.ddp_accelerator to be torch")
        if keys.get("distributed"):
            # An idle player, or a softmax cluster that a batch lacks, gets no gradient.
            extras["ddp_accelerator"] = TorchDdpAccelerator(
                find_unused_parameters=True, cuda_device=keys["cuda_device"]
            )
        return super().from_params(params, *args, **extras)

    def __init__(
        self,
        *args: Any,
        minutes: float | None = None,
        time_share: float | None = None,
        test_contexts: int | None = None,
        start_from: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        if self._num_epochs < 1:
            raise UserError(f"num_epochs must be at least 1, not {self._num_epochs}")
        self._time_limit = next((c for c in self._callbacks if isinstance(c, TimeLimit)), None)
        if minutes is None and self._time_limit is not None:
            minutes = self._time_limit.minutes
        self.budget = Budget(minutes, self.data_loader.created)
        self._steps = math.ceil(len(self.data_loader) / self._num_gradient_accumulation_steps)
        self.schedules = Schedules(
            self.model, self._learning_rate_scheduler, self._num_epochs * self._steps
        )
        self._start_from = start_from
        self._finished_weights: str | None = None

    @property
    def is_between_rounds(self) -> bool:
        """Whether every player has had its turn at the latest batch."""
        return self._batches_in_epoch_completed % self.data_loader.turns_per_round == 0

    def batch_outputs(self, batch: Any, for_training: bool) -> dict[str, Any]:
        if for_training:
            self._follow_the_clock()
            if self.budget.share >= 1:
                self.data_loader.end_epoch()
        return super().batch_outputs(batch, for_training)

    def get_checkpoint_state(self) -> TrainerCheckpoint | None:
        checkpoint = super().get_checkpoint_state()
        if checkpoint is not None:
            checkpoint.trainer_state["budget"] = self.budget.state_dict()
            checkpoint.trainer_state["steps"] = self._total_batches_completed
        return checkpoint

    def get_best_weights_path(self) -> str | None:
        """None until the end, so that AllenNLP writes no archive of an interrupted run."""
        return self._finished_weights

    def train(self) -> dict[str, Any]:
        self._begin()  # Callbacks meet a model that is ready.
        for callback in self._callbacks:
            callback.on_start(self, is_primary=self._primary)
        metrics: Any = None
        try:
            metrics = self._train_to_the_end()
            return metrics
        finally:
            for callback in self._callbacks:
                epoch = self._epochs_completed - 1
                callback.on_end(self, metrics=metrics, epoch=epoch, is_primary=self._primary)

    def _begin(self) -> None:
        try:
            self._maybe_restore_checkpoint()
        except RuntimeError as error:
            cause = " ".join(str(error).split())
            raise UserError(
                f"cannot recover from the checkpoint in {self._serialization_dir}: {cause:.300}"
            ) from error
        self._epochs_completed = self._start_after_epochs_completed
        latest = self._checkpointer and self._checkpointer.find_latest_checkpoint()
        self.start_up(is_fresh=not latest)
        if latest:
            state = torch.load(latest[1], map_location="cpu", mmap=True)
            # A format 1 checkpoint has neither key, and its clock is in the callback's state.
            spent = self._time_limit.spent if self._time_limit else 0.0
            self.budget.load_state_dict(state.get("budget", {"spent": spent}))
            skipped = self._start_after_batches_in_epoch_completed  # AllenNLP counts them anew.
            steps = state.get("steps", self._epochs_completed * self._steps + skipped)
            self._total_batches_completed = steps - skipped
        self.budget.end_start_up()
        self._follow_the_clock()
        if self.budget.share >= 1 and not latest:
            logger.warning("Starting up took all the minutes, so the model will learn nothing.")

    def start_up(self, is_fresh: bool = True) -> None:
        start_up(self.model, self.data_loader, self._start_from if is_fresh else None)
        if is_distributed():  # Every replica gets whatever the first has just computed.
            for tensor in self.model.state_dict().values():
                torch.distributed.broadcast(tensor, 0)

    def _follow_the_clock(self) -> None:
        if self.budget.limit is not None:
            self.budget.tick()
        self.schedules.update(self._total_batches_completed, self.budget.share)

    def _train_to_the_end(self) -> dict[str, Any]:
        folder, tracker = Path(self._serialization_dir), self._metric_tracker
        history = History(folder, tracker, self._epochs_completed)
        best = BestWeights(self.model, folder, self._moving_average)
        while not self._is_done():
            epoch, score = self._epochs_completed, None
            history.add_training(self._train_epoch(epoch), epoch)
            is_last = self.budget.share >= 1 or epoch == self._num_epochs - 1
            is_compared = self._should_validate_this_epoch or is_last
            if is_compared and self._validation_data_loader is not None:
                score = history.add_validation(self._validate(epoch), epoch)
            metrics = history.summary(self.budget.tick())
            if self._primary:
                history.write(metrics)
            checkpoint = self._end_epoch(metrics, score)
            if self._primary and is_compared and tracker.is_best_so_far():
                best.save(checkpoint)
            self._follow_the_clock()
        if self._primary:
            best.finish()
        self.model.finish_training_run()
        self._finished_weights = str(best.path.absolute())
        return history.summary(self.budget.tick())

    def _end_epoch(self, metrics: dict[str, Any], score: float | None) -> str | None:
        """Returns the file of weights that it saved, if it saved one."""
        schedulers: list[Any] = [self._learning_rate_scheduler, self._momentum_scheduler]
        for scheduler in filter(None, schedulers):
            scheduler.step(score)
        for callback in self._callbacks:
            callback.on_epoch(
                self, metrics=metrics, epoch=metrics["epoch"], is_primary=self._primary
            )
        self._epochs_completed += 1
        self._batches_in_epoch_completed = 0
        saver = self._checkpointer
        if saver is None or not saver.maybe_save_checkpoint(self, self._epochs_completed, 0):
            return None
        return saver._model_state_path(self._epochs_completed, 0)

    def _is_done(self) -> bool:
        """An epoch that has begun is always validated, and the first always begins."""
        if self._epochs_completed == self._start_after_epochs_completed and (
            self._start_after_batches_in_epoch_completed or not self._epochs_completed
        ):
            return False
        return (
            self._epochs_completed >= self._num_epochs
            or self._metric_tracker.should_stop_early()
            or self.budget.share >= 1
        )

    def _train_epoch(self, epoch: int) -> dict[str, float]:
        self.data_loader.set_epoch(epoch)
        try:
            metrics = super()._train_epoch(epoch)
        except ValueError as error:
            if "nan loss" not in str(error):
                raise
            raise UserError(
                "training diverged: the loss is NaN. The last good checkpoint is still in "
                f"{self._serialization_dir}; lower the learning rate"
            ) from error
        if "loss" in metrics and epoch == self._start_after_epochs_completed:
            # AllenNLP's mean takes the steps before the checkpoint for ones without a loss.
            steps = self._batches_in_epoch_completed
            metrics["loss"] *= steps / (steps - self._start_after_batches_in_epoch_completed)
        return metrics

    @torch.no_grad()
    def _validate(self, epoch: int) -> dict[str, float]:
        """Every worker validates on all the data, so nothing is gathered."""
        started, loader = self.budget.tick(), self._validation_data_loader
        assert loader is not None
        if self.budget.limit is not None and self._metric_tracker.best_epoch is None:
            self._validation_data_loader = self._while_there_is_time(loader)  # type: ignore[assignment]
        try:
            loss, penalty, batches = self._validation_loss(epoch)
        finally:
            self._validation_data_loader = loader
        metrics = get_metrics(self.model, loss, penalty, None, None, batches, reset=True)
        if not batches:  # The model gave no loss, which AllenNLP would report as 0.
            del metrics["loss"]
        if self._primary and logger.isEnabledFor(logging.INFO):
            fields = fields_of(loader)
            for line in self.model.preview(fields[:: max(1, len(fields) // _PREVIEWS)][:_PREVIEWS]):
                logger.info(line)
        self.budget.validation_seconds = self.budget.tick() - started
        return metrics

    def _while_there_is_time(self, batches: Any) -> Iterator[Any]:
        """A first validation that meets the deadline is also the last, so it need not be whole."""
        for batch in batches:
            yield batch
            if self.budget.is_over():
                return
