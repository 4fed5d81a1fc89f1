"""Perplexity of replies, under an n-gram model and under a pretrained one."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from dialog_latent.scoring.language import ENGLISH
from dialog_latent.scoring.metric import Column, ReplyMetric, ReplyScores, Unavailable
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.scoring.pretrained import CausalLanguageModel, RowLookup, short_name
from dialog_latent.scoring.registry import register
from dialog_latent.scoring.reply_set import ReplySet
from dialog_latent.scoring.statistics.statistic import Measures, Statistic, divide

DEFAULT_PRETRAINED_LM = "distilbert/distilgpt2"


@register("ppl")
class NgramPerplexity(ReplyMetric):
    group = "Fluency"
    columns: ClassVar = {
        "ppl": Column(
            "PPL",
            "Mean perplexity under an n-gram model of the training text; it favours dull replies.",
            better=-1,
            digits=1,
        )
    }
    by_default = True

    def __init__(self, language_model: NgramModel | None = None) -> None:
        self.model = language_model
        self.signature = language_model.signature if language_model else None

    def each_reply(self, replies: ReplySet) -> ReplyScores:
        if self.model is None:
            raise Unavailable("needs training data (--train) or an n-gram model (--ngram-model)")
        rows, places = np.unique(replies.replies.rows, return_inverse=True)
        sentences = replies.sentences.subset(rows)
        perplexities = self.model.perplexities(sentences)
        return {"ppl": np.where(sentences.lengths > 0, perplexities, np.nan)[places]}


@register("lm_ppl")
class PretrainedPerplexity(ReplyMetric):
    group = "Fluency"
    columns: ClassVar = {
        "lm_ppl": Column(
            "LM PPL",
            "Per-token perplexity of first replies under a pretrained model, without the context.",
            better=-1,
            digits=1,
        ),
        "lm_ppl_ratio": Column(
            "LM PPL ratio",
            "LM PPL over that of the references; near 1 is human-like.",
            better=0,
            digits=2,
            heading="LM ratio",
        ),
    }
    added_by = "pretrained_lm"
    for_floors = False

    def __init__(
        self, cleaning: str, language: str, pretrained_lm: str | None, cuda_device: int | None
    ) -> None:
        self.cleaning, self.language, self.cuda_device = cleaning, language, cuda_device
        self.name = pretrained_lm or (DEFAULT_PRETRAINED_LM if language == ENGLISH else None)
        self.signature = self.name and short_name(self.name)

    @cached_property
    def _losses(self) -> RowLookup:
        """Gives each sentence's negative log-likelihood and number of tokens."""
        if self.name is None:
            raise Unavailable(f"needs a model of the language {self.language!r} (--pretrained-lm)")
        return RowLookup(CausalLanguageModel(self.name, self.cuda_device), self.cleaning)

    def each_reply(self, replies: ReplySet) -> ReplyScores:
        loss, tokens = self._losses(replies.sentences, replies.replies.rows).T
        return {"lm_ppl": np.where(tokens > 0, np.exp(divide(loss, tokens)), np.nan)}

    def measure(self, replies: ReplySet) -> Measures:
        ours = self._losses(replies.sentences, replies.replies.first().rows).T
        measures: Measures = {"lm_ppl": Statistic(ours, lambda loss, tokens: np.exp(loss / tokens))}
        if (known := replies.references.sizes > 0).any():
            both = np.zeros((4, len(known)))
            firsts = replies.references.rows[replies.references.starts[known]]
            both[:2, known] = ours[:, known]
            both[2:, known] = self._losses(replies.sentences, firsts).T
            measures["lm_ppl_ratio"] = Statistic(both, lambda a, m, b, n: np.exp(a / m - b / n))
        return measures
