"""Training and evaluating a config from Python, so that a second call carries on from the first."""

import shutil
from pathlib import Path
from typing import Any

from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.data import DataLoader
from allennlp.evaluation import SimpleEvaluator
from allennlp.models.archival import Archive

from dialog_latent.files import atomic
from dialog_latent.training.evaluator import LinesSerializer, signed


def train_to_the_end(params: Params, folder: Path, title: str) -> Path:
    """Trains or recovers in `folder`, which the caller owns, and returns the finished archive."""
    # An archive proves nothing: AllenNLP also writes one when it is interrupted.
    finished = folder / "finished"
    if not finished.exists():
        recover = any(folder.glob("model_state_*.th"))
        if folder.exists() and not recover:
            shutil.rmtree(folder)
        trainer = params.params["trainer"]
        if trainer.get("type") != "index":
            trainer["enable_default_callbacks"] = False
            trainer.setdefault("callbacks", []).append({"type": "progress", "title": title})
        train_model(params, folder, recover=recover, return_model=False)
        finished.touch()
    for checkpoint in folder.glob("*.th"):
        checkpoint.unlink()
    return folder / "model.tar.gz"


def evaluate(archive: Archive, data_path: str, replies_file: Path) -> dict[str, Any]:
    """Scores the archive's model on held-out data, and saves its replies."""
    model = archive.model
    loader = DataLoader.from_params(
        archive.config["validation_data_loader"].duplicate(),
        reader=archive.validation_dataset_reader,
        data_path=data_path,
    )
    loader.index_with(model.vocab)
    with atomic(replies_file) as partial:
        metrics = SimpleEvaluator(LinesSerializer())(model, loader, predictions_output_file=partial)
    return signed(metrics, model)
