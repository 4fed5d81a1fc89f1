"""Training and evaluating a config from Python, so that a second call carries on from the first."""

import logging
import os
import random
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from allennlp.commands.train import train_model
from allennlp.common import Params, Tqdm
from allennlp.data import DataLoader
from allennlp.evaluation import SimpleEvaluator
from allennlp.models.archival import Archive
from allennlp.training.util import make_vocab_from_params

from dialog_latent import installation
from dialog_latent.files import atomic, write_json
from dialog_latent.training.configs import Config, explaining_mistakes, overridden
from dialog_latent.training.evaluator import LinesSerializer, signed
from dialog_latent.training.run_folder import has_checkpoint

FINISHED = "finished"
"""An archive is no proof of that: format 1 also wrote one when it was interrupted."""


def train(config: Config, folder: Path, **options: Any) -> None:
    """Trains in `folder`, from its checkpoint if it has one. Other files there are left alone.

    `options` are those of AllenNLP's `train_model`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    # AllenNLP starts only in an empty folder, but recovers in any that has the same config.
    write_json(folder / "config.json", config)
    params = Params(config).duplicate()
    packages = ["dialog_latent.plugin", *installation.included]
    with explaining_mistakes():
        if "distributed" in config and not (folder / "vocabulary").exists():
            make_vocab_from_params(params.duplicate(), folder)
        train_model(
            params, folder, recover=True, include_package=packages, return_model=False, **options
        )


def with_progress_bar(config: Config, title: str) -> Config:
    if config["trainer"].get("type") == "index":
        return config
    callbacks = [*(config["trainer"].get("callbacks") or ()), {"type": "progress", "title": title}]
    changes = {"trainer.enable_default_callbacks": False, "trainer.callbacks": callbacks}
    return overridden(config, changes)


def has_begun(folder: Path) -> bool:
    return (folder / FINISHED).exists() or has_checkpoint(folder)


def clear_false_start(folder: Path) -> None:
    if folder.exists() and not has_begun(folder):
        shutil.rmtree(folder)


def finish(config: Config, folder: Path) -> Path:
    """Trains or recovers in `folder`, which the caller owns, and returns the finished archive."""
    if not (folder / FINISHED).exists():
        with _quietly():
            train(config, folder)
        (folder / FINISHED).touch()
    for checkpoint in folder.glob("*.th"):
        checkpoint.unlink()
    return folder / "model.tar.gz"


def evaluate(
    archive: Archive, data_path: str, replies_file: Path, most: int | None = None
) -> dict[str, Any]:
    """Scores the archive's model on held-out data, and saves its replies.

    Of more than `most` items it takes a sample, the same for every model, and says so.
    """
    model, notes = archive.model, {}
    with _quietly(), atomic(replies_file) as file:
        loader: Any = DataLoader.from_params(
            archive.config["validation_data_loader"].duplicate(),
            reader=archive.validation_dataset_reader,
            data_path=data_path,
        )
        if most is not None and (count := len(loader.fields)) > most:
            chosen = sorted(random.Random(0).sample(range(count), most))
            loader.fields = [loader.fields[index] for index in chosen]
            notes["sample"] = f"{most:,} of {count:,}, drawn at random"
        loader.index_with(model.vocab)
        metrics = SimpleEvaluator(LinesSerializer())(model, loader, predictions_output_file=file)
    return signed(metrics, model) | notes


@contextmanager
def _quietly() -> Iterator[None]:
    """Hides AllenNLP's logs and bars, and gives the caller back its own logging afterwards."""
    root, allennlp = logging.getLogger(), logging.getLogger("allennlp")
    # Distributed workers read these.
    quiet = {"ALLENNLP_LOG_LEVEL": "WARNING", "TQDM_DISABLE": "1", "PYTHONWARNINGS": "ignore"}
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, quiet | dict(os.environ)))
        stack.enter_context(patch.object(Tqdm, "tqdm", partial(Tqdm.tqdm, disable=True)))
        stack.enter_context(patch.object(root, "handlers", list(root.handlers)))
        stack.enter_context(patch.object(sys, "excepthook", sys.excepthook))
        for logger in (root, allennlp):
            stack.callback(logger.setLevel, logger.level)
        allennlp.setLevel(logging.ERROR)
        yield
