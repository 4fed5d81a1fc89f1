"""Times the last epoch of a training run. It works with any release of dialog_latent."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from timing import clock


class Epoch(NamedTuple):
    training: float
    closing: float
    """The seconds of validation and the checkpoint."""
    whole_run: float


def last_epoch(config: str, folder: Path, overrides: dict[str, Any], **variables: Any) -> Epoch:
    """Trains a packaged config. Keywords are DIALOG_* variables."""
    started = clock()
    from allennlp.commands.train import train_model
    from allennlp.common import Params
    from allennlp.training import Trainer

    import dialog_latent.plugin  # noqa: F401
    from dialog_latent.settings import find_config

    logging.disable(logging.WARNING)
    variables = {f"DIALOG_{name.upper()}": str(value) for name, value in variables.items()}
    params = Params.from_file(find_config(config), overrides, variables)
    trainer = Trainer.resolve_class_name("gradient_descent")[0]
    spans: dict[str, tuple[float, float]] = {}

    def watched(name: str) -> Callable[..., Any]:
        method = getattr(trainer, name)

        def call(*arguments: Any) -> Any:
            start, result = clock(), method(*arguments)
            spans[name] = start, clock()
            return result

        return call

    methods = {name: watched(name) for name in ("train", "_train_epoch")}
    with patch.multiple(trainer, **methods):
        train_model(params, folder, return_model=False)
    start, end = spans["_train_epoch"]
    return Epoch(end - start, spans["train"][1] - end, clock() - started)
