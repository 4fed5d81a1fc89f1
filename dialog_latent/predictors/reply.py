"""Replies to contexts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from allennlp.common import JsonDict
from allennlp.data import Instance
from allennlp.predictors import Predictor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.errors import UserError
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.predictors.json_predictor import JsonPredictor, refuse_unknown, texts

_OPTIONS = [field.name for field in fields(ReplyOptions)]


@Predictor.register("reply")
class ReplyPredictor(JsonPredictor):
    """Repeats `{"context": ["turn", ...]}` with `"responses"` added.

    The input may also hold any of `ReplyOptions`, and `speakers`, which names each turn's.
    """

    def reply(self, context: str | Sequence[str], **options: Any) -> list[str]:
        refuse_unknown(options, [*_OPTIONS, "speakers"])
        return self.predict_json({"context": context, **options})["responses"]

    def check(self, inputs: JsonDict) -> tuple[list[str], list[str] | None, ReplyOptions]:
        context = texts(inputs, "context")
        if not context or not context[-1].strip():
            raise UserError('"context" is empty, or ends with an empty turn')
        speakers = texts(inputs, "speakers") if "speakers" in inputs else None
        if speakers is not None and len(speakers) != len(context):
            raise UserError('"speakers" must name one speaker for each turn of "context"')
        given = {name: inputs[name] for name in _OPTIONS if inputs.get(name) is not None}
        return context, speakers, replace(self._model.options, **given)

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        groups: dict[ReplyOptions, dict[int, Example]] = defaultdict(dict)
        for row, request in enumerate(inputs):
            context, speakers, options = self.check(request)
            groups[options][row] = self._dataset_reader.text_to_instance(context, speakers)[
                "examples"
            ]
        responses: dict[int, list[str]] = {}
        for options, examples in groups.items():
            for example in examples.values():
                example.index(self._model.vocab)
            replies = self._model.reply(list(examples.values()), options)
            responses.update(zip(examples, replies, strict=True))
        return [{**request, "responses": responses[row]} for row, request in enumerate(inputs)]

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        """Serves `allennlp predict --use-dataset-reader`."""
        examples = [instance["examples"] for instance in instances]
        for example in examples:
            example.index(self._model.vocab)
        return [
            {
                "context": [turn.text for turn in example.context],
                "references": [turn.text for turn in example.references],
                "responses": responses,
            }
            for example, responses in zip(
                examples, self._model.reply(examples, self._model.options), strict=True
            )
        ]
