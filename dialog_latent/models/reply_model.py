"""The one evaluation path of every model that replies."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from allennlp.data import Vocabulary
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.decoding.noise import seeded_noise
from dialog_latent.errors import UserError
from dialog_latent.metrics.reply_metrics import ReplyMetrics
from dialog_latent.models.dialog_model import DialogModel
from dialog_latent.models.reply_options import ReplyOptions

_VALIDATION_METRICS = ("keyword_relevance", "inter_2", "intra_1", "asl", "echo")
_LINES_WITH_LATENTS = 300


class Generated(NamedTuple):
    """`num_responses` rows for each context in turn."""

    sentences: list[list[int]]
    codes: Tensor | None = None
    """The latent codes that were decoded, if the model has any."""


class ReplyModel(DialogModel):
    """A subclass states its `loss`, and how it can `generate` replies.

    # Parameters

    replies : The default `ReplyOptions`.
    validation_replies : Replies for each context when validating during training.
    validation_contexts : Validation during training stops after this many. By default it has all.
    metrics : Arguments of `ReplyMetrics`, such as `pretrained_lm` or `language_model`.
    """

    default_predictor = "reply"
    players: tuple[str, ...] = ()
    """Those that take turns to update, if any do."""
    decoding = "greedy"
    """Names the decoding method in signatures."""

    def __init__(
        self,
        vocab: Vocabulary,
        replies: ReplyOptions = ReplyOptions(),  # noqa: B008 (it is frozen)
        validation_replies: int = 2,
        validation_contexts: int | None = None,
        metrics: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.options = replies
        self._validation_options = replace(replies, num_responses=validation_replies)
        self._validation_contexts = validation_contexts or sys.maxsize
        arguments = {"cleaning": self.cleaning.name, **(metrics or {})}
        if arguments["cleaning"] == self.cleaning.name:
            arguments.setdefault("language_model", self.assets.language_model)
        self.reply_metrics = ReplyMetrics(**arguments)
        self._validation_metrics = ReplyMetrics(self.cleaning.name, names=_VALIDATION_METRICS)
        self._scoring_cleaning = arguments["cleaning"]
        self._contexts_seen = 0

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        """The batch's loss. `player` is whose turn it is, if the loader alternates between any."""
        raise NotImplementedError

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        raise NotImplementedError

    def noise(self, examples: Sequence[Example], seed: int, draws: int, size: int) -> Tensor:
        """`draws` rows of standard normal noise for each example, fixed by its query."""
        texts = [example.query.text for example in examples]
        return seeded_noise(texts, seed, draws, size, self.device)

    def reference_codes(self, examples: Sequence[Example]) -> Tensor:
        """The true replies, in the space of `Generated.codes`."""
        raise NotImplementedError

    @property
    def settings(self) -> dict[str, Any]:
        """How an evaluation's replies are made and scored; each line of its file says so."""
        options = self.options
        bounds = f"{options.min_length}-{options.max_length}"
        return {
            "cleaning": self._scoring_cleaning,
            "decoding": f"{self.decoding},diversity={options.diversity:g},length={bounds}",
            "seed": options.seed,
        }

    def forward(self, examples: list[Example], player: str | None = None) -> dict[str, Any]:
        if self.training:
            if self.players and player not in self.players:
                raise UserError(f"this model needs data_loader.players from {list(self.players)}")
            return {"loss": self.loss(examples, player)}
        options = self.options
        if self.in_training_run:
            options = self._validation_options
            examples = examples[: self._validation_contexts - self._contexts_seen]
            if not examples:
                return {"lines": []}
        generated = self.generate(examples, options)
        exchanges = list(map(Example.with_responses, examples, self._texts(generated, options)))
        self._current_metrics(exchanges)
        lines = [{**exchange._asdict(), "settings": self.settings} for exchange in exchanges]
        if generated.codes is not None and not self.in_training_run:
            self._add_latents(lines, examples, generated.codes)
        self._contexts_seen += len(examples)
        return {"lines": lines}

    @torch.no_grad()
    def reply(self, examples: Sequence[Example], options: ReplyOptions) -> list[list[str]]:
        return self._texts(self.generate(examples, options), options)

    def preview(self, fields: Sequence[Example]) -> list[str]:
        replies = self.reply(fields, replace(self.options, num_responses=2))
        return [f"{f.query} -> {' | '.join(r)}" for f, r in zip(fields, replies, strict=True)]

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        if reset:
            self._contexts_seen = 0
        return super().get_metrics(reset) | self._current_metrics.get_metric(reset)

    @property
    def _current_metrics(self) -> ReplyMetrics:
        return self._validation_metrics if self.in_training_run else self.reply_metrics

    def _texts(self, generated: Generated, options: ReplyOptions) -> list[list[str]]:
        texts, count = list(map(self.to_text, generated.sentences)), options.num_responses
        return [texts[start : start + count] for start in range(0, len(texts), count)]

    def _add_latents(
        self, lines: list[dict[str, Any]], examples: list[Example], codes: Tensor
    ) -> None:
        """The first lines of an evaluation carry codes, for the report's latent map."""
        chosen = examples[: max(0, _LINES_WITH_LATENTS - self._contexts_seen)]
        if chosen:
            references = self.reference_codes(chosen).double().round(decimals=2).tolist()
            codes = codes.view(len(examples), -1, codes.size(1))[: len(chosen)]
            responses = codes.double().round(decimals=2).tolist()
            for line, reference, own in zip(lines, references, responses, strict=False):
                line["latents"] = {"reference": reference, "responses": own}
