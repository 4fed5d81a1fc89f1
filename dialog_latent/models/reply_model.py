"""The one evaluation path of every model that replies."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from allennlp.data import Vocabulary
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.decoding.noise import seeded_noise
from dialog_latent.errors import UserError
from dialog_latent.metrics.reply_metrics import ReplyMetrics
from dialog_latent.models.dialog_model import DialogModel
from dialog_latent.models.finishing import Generated, Reply, finished_replies
from dialog_latent.models.perplexity import HeldOutPerplexity
from dialog_latent.models.reply_options import ReplyOptions

__all__ = ["Generated", "ReplyModel"]

_VALIDATION_METRICS = ("keyword_relevance", "inter_2", "intra_1", "asl", "echo")
_LINES_WITH_LATENTS = 300


class ReplyModel(DialogModel):
    """A subclass states its `loss`, how it can `generate` replies, and their `log_likelihood`.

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
            arguments.setdefault("language_model", self.assets.scoring_language_model)
        self.reply_metrics = ReplyMetrics(**arguments)
        self._validation_metrics = ReplyMetrics(self.cleaning.name, names=_VALIDATION_METRICS)
        self._scoring_cleaning = arguments["cleaning"]
        self._perplexity = HeldOutPerplexity(self.tokenization.unknown)
        self._contexts_seen = 0

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        """The batch's loss. `player` is whose turn it is, if the loader alternates between any."""
        raise NotImplementedError

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        raise NotImplementedError

    def log_likelihood(self, examples: Sequence[Example]) -> Tensor:
        """log p(reply | context) for each example, the reply's end included. A latent model gives
        a lower bound. A model that leaves this out has no perplexity.
        """
        raise UserError("this model gives a reply no likelihood or score")

    def score(self, examples: Sequence[Example]) -> Tensor:
        """How well each example's reply suits its context. Higher is better."""
        return self.log_likelihood(examples)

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
        replies = self._finished(examples, options, persistent=not self.in_training_run)
        # A context that got no reply is scored as if its replies were empty.
        texts = [[each.text for each in own] or [""] * options.num_responses for own in replies]
        exchanges = list(map(Example.with_responses, examples, texts))
        self._current_metrics(exchanges)
        lines = [{**exchange.to_json(), "settings": self.settings} for exchange in exchanges]
        if not self.in_training_run:
            self._add_latents(lines, examples, replies)
        self._contexts_seen += len(examples)
        if type(self).log_likelihood is ReplyModel.log_likelihood:
            return {"lines": lines}
        log_likelihoods = self.log_likelihood(examples)
        self._perplexity(log_likelihoods, [example.reply for example in examples])
        if not self.in_training_run:  # AllenNLP would replace the exact loss with a mean of means.
            return {"lines": lines}
        return {"lines": lines, "loss": -log_likelihoods.mean()}

    @torch.no_grad()
    def reply(self, examples: Sequence[Example], options: ReplyOptions) -> list[list[str]]:
        replies = self._finished(examples, options, persistent=True)
        return [[each.text for each in own] for own in replies]

    def preview(self, fields: Sequence[Example]) -> list[str]:
        replies = self.reply(fields, replace(self.options, num_responses=2))
        return [f"{f.query} -> {' | '.join(r)}" for f, r in zip(fields, replies, strict=True)]

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        if reset:
            self._contexts_seen = 0
            self.reply_metrics.use_device(self.device)
        metrics = super().get_metrics(reset) | self._perplexity.get_metric(reset)
        return metrics | self._current_metrics.get_metric(reset)

    @property
    def _current_metrics(self) -> ReplyMetrics:
        return self._validation_metrics if self.in_training_run else self.reply_metrics

    def _finished(
        self, examples: Sequence[Example], options: ReplyOptions, persistent: bool
    ) -> list[list[Reply]]:
        return finished_replies(self.generate, self.to_text, examples, options, persistent)

    def _add_latents(
        self, lines: list[dict[str, Any]], examples: list[Example], replies: list[list[Reply]]
    ) -> None:
        """The first lines of an evaluation carry codes, for the report's latent map."""
        room = max(0, _LINES_WITH_LATENTS - self._contexts_seen)
        codes = [[each.code for each in own if each.code is not None] for own in replies[:room]]
        if any(codes):
            references = self.reference_codes(examples[:room])
            for line, reference, own in zip(lines, references, codes, strict=False):
                if own:
                    rounded = torch.stack([reference, *own]).double().round(decimals=2).tolist()
                    line["latents"] = {"reference": rounded[0], "responses": rounded[1:]}
