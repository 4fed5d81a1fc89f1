"""One progress bar for a whole training run."""

import sys
from typing import Any

from allennlp.training import TrainerCallback
from tqdm import tqdm

_SHOWN = ("nll", "kl", "perplexity", "keyword_relevance")


@TrainerCallback.register("progress")
class Progress(TrainerCallback):
    """Shows the time left and a few validation metrics. Off a terminal it prints now and then."""

    def __init__(self, serialization_dir: str, title: str) -> None:
        super().__init__(serialization_dir)
        self._title = title

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        self._bar = tqdm(
            desc=self._title,
            total=1,
            initial=trainer.schedules.share,
            bar_format="{l_bar}{bar:20}| {elapsed} so far, {remaining} left{postfix}",
            mininterval=0.5 if sys.stderr.isatty() else 30,
            miniters=0,
            smoothing=0,
            disable=not is_primary,
        )

    def on_batch(self, trainer: Any, *args: Any, **kwargs: Any) -> None:
        self._bar.update(max(0, trainer.schedules.share - self._bar.n))

    def on_epoch(self, trainer: Any, metrics: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        shown = [key for key in _SHOWN if f"validation_{key}" in metrics]
        values = ", ".join(f"{key} {metrics[f'validation_{key}']:.3g}" for key in shown)
        self._bar.set_postfix_str(values, refresh=False)

    def on_end(self, *args: Any, metrics: Any = None, **kwargs: Any) -> None:
        if metrics is not None:
            self._bar.n = 1  # Early stopping finishes a run too.
        self._bar.close()
