"""One progress bar for a whole training run."""

import sys
from typing import Any

from allennlp.training import GradientDescentTrainer, TrainerCallback
from tqdm import tqdm

from dialog_latent.training.time_limit import TimeLimit

_SHOWN = ("nll", "kl", "keyword_relevance")


@TrainerCallback.register("progress")
class Progress(TrainerCallback):
    """Shows the time left and a few validation metrics. Off a terminal it prints now and then."""

    def __init__(self, serialization_dir: str, title: str) -> None:
        super().__init__(serialization_dir)
        self._title = title

    def on_start(self, trainer: GradientDescentTrainer, *args: Any, **kwargs: Any) -> None:
        batches = len(trainer.data_loader)
        self._planned = trainer._num_epochs * batches
        self._limits = [each for each in trainer._callbacks if isinstance(each, TimeLimit)]
        self._bar = tqdm(
            desc=self._title,
            total=self._planned,
            initial=trainer._start_after_epochs_completed * batches
            + trainer._start_after_batches_in_epoch_completed,
            bar_format="{l_bar}{bar:20}| {elapsed} so far, {remaining} left{postfix}",
            mininterval=0.5 if sys.stderr.isatty() else 30,
            maxinterval=60,
            smoothing=0,
            disable=False,
        )

    def on_batch(self, *args: Any, is_training: bool, **kwargs: Any) -> None:  # type: ignore[override]
        done = self._bar.n + is_training
        for limit in self._limits:
            if share := min(1, limit.share_spent):
                self._bar.total = min(self._planned, round(done / share))
        self._bar.update(is_training)

    def on_epoch(
        self, trainer: GradientDescentTrainer, metrics: dict[str, Any], *args: Any, **kwargs: Any
    ) -> None:
        shown = [key for key in _SHOWN if f"validation_{key}" in metrics]
        values = ", ".join(f"{key} {metrics[f'validation_{key}']:.3g}" for key in shown)
        self._bar.set_postfix_str(values, refresh=False)

    def on_end(self, *args: Any, metrics: Any = None, **kwargs: Any) -> None:
        if metrics is not None:
            self._bar.total = self._bar.n  # Early stopping finishes a run too.
        self._bar.close()
