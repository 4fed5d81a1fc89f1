"""Replies to contexts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any, cast

from allennlp.common import JsonDict
from allennlp.data import Instance
from allennlp.predictors import Predictor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.errors import UserError
from dialog_latent.models.reply_model import ReplyModel
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.predictors.json_predictor import JsonPredictor, refuse_unknown, texts

_OPTIONS = [field.name for field in fields(ReplyOptions)]


@Predictor.register("reply")
class ReplyPredictor(JsonPredictor):
    """Repeats `{"context": ["turn", ...]}` with `"responses"` added.

    The input may also hold any of `ReplyOptions`, and `speakers`, which names each turn's.
    """

    _model: ReplyModel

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
        groups: dict[ReplyOptions, dict[int, Instance]] = defaultdict(dict)
        for row, request in enumerate(inputs):
            context, speakers, options = self.check(request)
            groups[options][row] = self._dataset_reader.text_to_instance(context, speakers)
        responses: dict[int, list[str]] = {}
        for options, instances in groups.items():
            replies = self._model.reply(self._examples(instances.values()), options)
            responses.update(zip(instances, replies, strict=True))
        return [{**request, "responses": responses[row]} for row, request in enumerate(inputs)]

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        """Serves `allennlp predict --use-dataset-reader`."""
        examples = self._examples(instances)
        replies = self._model.reply(examples, self._model.options)
        return [each._asdict() for each in map(Example.with_responses, examples, replies)]

    def _examples(self, instances: Iterable[Instance]) -> list[Example]:
        examples = [cast(Example, instance["examples"]) for instance in instances]
        for example in examples:
            example.index(self._model.vocab)
        return examples
