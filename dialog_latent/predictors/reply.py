"""Replies to contexts, and scores of candidate replies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple, cast

import torch
from allennlp.common import JsonDict
from allennlp.common.util import lazy_groups_of
from allennlp.data import Instance
from allennlp.predictors import Predictor

from dialog_latent.corpora.dialog import Conditions
from dialog_latent.dataset_readers.dialog_reader import DialogReader
from dialog_latent.dataset_readers.fields import Example
from dialog_latent.errors import UserError
from dialog_latent.models.reply_model import ReplyModel
from dialog_latent.models.reply_options import MAX_RESPONSES, ReplyOptions
from dialog_latent.predictors.conditions import read_conditions
from dialog_latent.predictors.json_predictor import JsonPredictor, refuse_unknown, texts
from dialog_latent.predictors.latent_space import LatentSpace

_OPTIONS = [field.name for field in fields(ReplyOptions)]
_CONDITIONS = ["speakers", *Conditions._fields]
_CONTEXTS_AT_ONCE, _CANDIDATES_AT_ONCE = 256, 128


class Request(NamedTuple):
    example: Example
    options: ReplyOptions
    candidates: list[str] | None


@Predictor.register("reply")
class ReplyPredictor(JsonPredictor, LatentSpace):
    """Repeats `{"context": ["turn", ...]}` with `"responses"` added.

    The input may also hold any of `ReplyOptions` and `Conditions`, and `speakers`, which names each
    turn's. With `candidates`, the responses are the best of them, and `"scores"` is added too.
    """

    _model: ReplyModel
    _dataset_reader: DialogReader

    def reply(self, context: str | Sequence[str], **options: Any) -> list[str]:
        return self.reply_batch([context], **options)[0]

    def reply_batch(
        self, contexts: Sequence[str | Sequence[str]], **options: Any
    ) -> list[list[str]]:
        """The replies to each context. The options apply to all."""
        refuse_unknown(options, [*_OPTIONS, *_CONDITIONS, "candidates"])
        if isinstance(contexts, str):
            raise UserError("reply_batch takes a list of contexts: for one, use reply")
        outputs = self.predict_batch_json([{**options, "context": each} for each in contexts])
        return [output["responses"] for output in outputs]

    def score(
        self, context: str | Sequence[str], candidates: Sequence[str], **conditions: Any
    ) -> list[float]:
        """Each candidate's log-likelihood in nats, or the model's own score if it has none."""
        refuse_unknown(conditions, _CONDITIONS)
        candidates = texts({"candidates": candidates}, "candidates")
        inputs = {**conditions, "context": context, "candidates": candidates}
        return self.predict_json(inputs)["scores"]

    def check(self, inputs: JsonDict) -> Request:
        context = texts(inputs, "context")
        if not context or not context[-1].strip():
            raise UserError('"context" is empty, or ends with an empty turn')
        speakers = None if inputs.get("speakers") is None else texts(inputs, "speakers")
        if speakers is not None and len(speakers) != len(context):
            raise UserError('"speakers" must name one speaker for each turn of "context"')
        candidates = None if inputs.get("candidates") is None else texts(inputs, "candidates")
        if candidates is not None and not 1 <= len(candidates) <= MAX_RESPONSES:
            raise UserError(f'"candidates" must hold from 1 to {MAX_RESPONSES} replies')
        if not all(candidate.strip() for candidate in candidates or ()):
            raise UserError('"candidates" has an empty reply')
        given = {name: inputs[name] for name in _OPTIONS if inputs.get(name) is not None}
        options = replace(self._model.options, **given)
        instance = self._dataset_reader.text_to_instance(context, speakers, read_conditions(inputs))
        return Request(self._example(instance), options, candidates)

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        requests = list(map(self.check, inputs))
        outputs = [dict(each) for each in inputs]
        groups: dict[ReplyOptions, list[int]] = defaultdict(list)
        for row, (example, options, candidates) in enumerate(requests):
            if candidates is None:
                groups[options].append(row)
                continue
            scores = self._scores(example, candidates)
            best = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
            responses = [candidates[number] for number in best[: options.num_responses]]
            outputs[row] |= {"responses": responses, "scores": scores}
        for options, group in groups.items():
            for rows in lazy_groups_of(group, _CONTEXTS_AT_ONCE):
                replies = self._model.reply([requests[row].example for row in rows], options)
                for row, responses in zip(rows, replies, strict=True):
                    outputs[row]["responses"] = responses
        return outputs

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        """Serves `allennlp predict --use-dataset-reader`."""
        examples = list(map(self._example, instances))
        replies = self._model.reply(examples, self._model.options)
        return [each.to_json() for each in map(Example.with_responses, examples, replies)]

    def _example(self, instance: Instance) -> Example:
        example = cast(Example, instance["examples"])
        example.index(self._model.vocab)
        return example

    @torch.no_grad()
    def _scores(self, example: Example, candidates: list[str]) -> list[float]:
        scores = []
        for group in lazy_groups_of(candidates, _CANDIDATES_AT_ONCE):
            replies = [self._model.utterance(example.mask(text)) for text in group]
            scores += self._model.score(list(map(example.with_reply, replies))).tolist()
        return scores
