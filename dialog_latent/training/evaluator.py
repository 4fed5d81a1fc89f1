"""`allennlp evaluate`: one line of predictions for each item, and the metrics on the screen."""

import json
from typing import Any

from allennlp.evaluation import Evaluator, Serializer, SimpleEvaluator
from allennlp.models import Model

from dialog_latent.models.reply_model import ReplyModel


@Serializer.register("lines")
class LinesSerializer(Serializer):
    """Writes the model's `lines`, where AllenNLP's own serializer writes one line a batch."""

    def __call__(self, batch: Any, output_dict: dict[str, Any], *args: Any, **kwargs: Any) -> str:
        return "\n".join(map(json.dumps, output_dict["lines"]))


@Evaluator.register("dialog")
class DialogEvaluator(SimpleEvaluator):
    def __init__(self, cuda_device: int = -1) -> None:
        super().__init__(LinesSerializer(), cuda_device)

    def __call__(self, model: Model, *args: Any, **kwargs: Any) -> dict[str, Any]:
        metrics = super().__call__(model, *args, **kwargs)
        shown = dict(metrics)
        if isinstance(model, ReplyModel):
            shown["signature"] = model.reply_metrics.signature(model.settings)
            shown["missing"] = model.reply_metrics.missing
        print(json.dumps(shown, indent=2))
        return metrics
