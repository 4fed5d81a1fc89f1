"""`allennlp evaluate`: one line of predictions for each item, and the metrics on the screen."""

import json
from pathlib import Path
from typing import Any

from allennlp.common.util import dump_metrics
from allennlp.data import DataLoader
from allennlp.evaluation import Evaluator, Serializer, SimpleEvaluator
from allennlp.models import Model

from dialog_latent.archives.assets import Assets
from dialog_latent.models.reply_model import ReplyModel
from dialog_latent.training.configs import Config, model_class, overridden


@Serializer.register("lines")
class LinesSerializer(Serializer):
    """Writes the model's `lines`, where AllenNLP's own serializer writes one line a batch."""

    def __call__(self, batch: Any, output_dict: dict[str, Any], *args: Any, **kwargs: Any) -> str:
        return "\n".join(map(json.dumps, output_dict["lines"]))


@Evaluator.register("dialog")
class DialogEvaluator(SimpleEvaluator):
    def __init__(self, cuda_device: int = -1) -> None:
        super().__init__(LinesSerializer(), cuda_device)

    def __call__(
        self,
        model: Model,
        data_loader: DataLoader,
        batch_weight_key: Any = None,
        metrics_output_file: Any = None,
        predictions_output_file: Any = None,
    ) -> dict[str, Any]:
        metrics = super().__call__(
            model, data_loader, batch_weight_key, predictions_output_file=predictions_output_file
        )
        result = signed(metrics, model)
        if metrics_output_file is not None:
            dump_metrics(str(metrics_output_file), result)
        print(json.dumps(result, indent=2))
        return metrics


def signed(metrics: dict[str, Any], model: Model) -> dict[str, Any]:
    """A reply model's latest metrics, with their signature and why any are missing."""
    if not isinstance(model, ReplyModel):
        return metrics
    signature = model.reply_metrics.signature(model.settings)
    return {**metrics, "signature": signature, "missing": model.reply_metrics.missing}


def with_private_ngrams(config: Config, archive: Path) -> Config:
    """Keeps `ppl` for a model of a user's own corpus, while its archive is in its run folder."""
    metrics = config["model"].get("metrics") or {}
    is_chosen = "language_model" in metrics or "cleaning" in metrics
    if (
        is_chosen
        or archive.name != "model.tar.gz"
        or not issubclass(model_class(config), ReplyModel)
    ):
        return config
    for stage in ("", "stage2", "stage1"):
        ngrams = Assets(archive.parent / stage).private_folder / "ngrams.npz"
        if ngrams.exists():
            return overridden(config, {"model.metrics": metrics | {"language_model": str(ngrams)}})
    return config
