"""Computes the chosen metrics for one or more systems' replies to the same contexts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

import numpy as np

from dialog_latent.scoring.choice import DEFAULTS, Chosen, Name, choose, takes
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.language import ENGLISH, language_of
from dialog_latent.scoring.metric import ReplyMetric, Sample, Unavailable
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.scoring.reply_set import ReplySet, Responses, reply_sets
from dialog_latent.scoring.statistics.statistic import Measures, Statistic
from dialog_latent.text.cleaning import get_cleaning

DEFAULT_CLEANING = "readable"


@dataclass
class Scores:
    values: dict[str, float] = field(default_factory=dict)
    statistics: dict[str, Statistic] = field(default_factory=dict)
    """For the metrics that can be resampled."""
    missing: dict[str, str] = field(default_factory=dict)
    """Why each of the other requested metrics has no value."""
    lengths: dict[str, np.ndarray] = field(default_factory=dict)
    """Tokens in each of the "replies" and of the "references"."""

    def add(self, keys: Sequence[str], measures: Measures) -> None:
        for key in keys:
            measure = measures.get(key, math.nan)
            value = measure.value if isinstance(measure, Statistic) else float(measure)
            if not math.isfinite(value):
                self.missing[key] = "there is too little text to measure it"
                continue
            self.values[key] = value
            if isinstance(measure, Statistic):
                self.statistics[key] = measure


@dataclass(frozen=True)
class Scorer:
    """Every setting that changes a score. It keeps the models that its metrics have loaded."""

    cleaning: str = DEFAULT_CLEANING
    language_model: NgramModel | None = None
    names: Sequence[Name] | None = None
    encoder: str | None = None
    pretrained_lm: str | None = None
    word_vectors: str | Path | None = None
    bleu_order: int = 3
    bleu_end_token: bool = False
    judge: str | None = None
    language: str | None = None
    """An ISO 639 code. By default it is detected from the text that is scored."""
    cuda_device: int | None = None
    """-1 is the CPU. By default, a GPU if there is one."""
    _chosen: dict[str, list[Chosen]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __post_init__(self) -> None:
        get_cleaning(self.cleaning)
        self._chosen[ENGLISH] = self._choose(ENGLISH)

    @property
    def keys(self) -> list[str]:
        return [key for each in self._chosen[ENGLISH] for key in each.keys]

    def metrics(self, exchanges: Sequence[Exchange]) -> list[Chosen]:
        """The chosen metrics, set up for the language of the exchanges."""
        chosen = self._chosen[ENGLISH]
        if not any(takes(type(each.metric), "language") for each in chosen):
            return chosen
        language = self.language or language_of(exchanges)
        if language not in self._chosen:
            self._chosen[language] = self._choose(language)
        return self._chosen[language]

    def score(self, exchanges: Sequence[Exchange]) -> Scores:
        return self.score_systems(exchanges)[0]

    def score_systems(
        self, exchanges: Sequence[Exchange], floors: Sequence[Responses] = ()
    ) -> list[Scores]:
        """Scores the exchanges' replies, then each floor's, sharing counts and embeddings."""
        if not exchanges:
            return [Scores(missing=dict.fromkeys(self.keys, "there are no replies"))]
        systems = reply_sets(exchanges, get_cleaning(self.cleaning).tokenize, floors)
        results = [Scores(lengths=system.lengths()) for system in systems]
        for _, metric, keys, sample in self.metrics(exchanges):
            try:
                usable = _usable_contexts(metric, systems[0])
                results[0].add(keys, _measure(metric, systems[0], usable, sample))
                for floor, scores in zip(systems[1:], results[1:], strict=True):
                    if metric.for_floors:
                        scores.add(keys, _measure(metric, floor, usable, metric.floor_sample))
            except Unavailable as reason:
                for scores in results:
                    scores.missing.update(dict.fromkeys(keys, str(reason)))
        return results

    def each_reply(self, exchanges: Sequence[Exchange]) -> dict[str, list[list[float | None]]]:
        """By key, for each exchange, a score for every one of its responses, or None.

        Keys that cannot be computed here, or that belong only to a set of replies, are left out.
        """
        if not exchanges:
            return {}
        (replies,) = reply_sets(exchanges, get_cleaning(self.cleaning).tokenize)
        result = {}
        for _, metric, keys, _ in self.metrics(exchanges):
            try:
                usable = _usable_contexts(metric, replies)
                scores = metric.each_reply(replies.select(usable))
            except Unavailable:
                continue
            for key in filter(scores.__contains__, keys):
                flat = np.full(len(replies.replies.rows), np.nan)
                flat[np.isin(replies.replies.contexts, usable)] = scores[key]
                numbers = [value if math.isfinite(value) else None for value in flat.tolist()]
                result[key] = [
                    numbers[start : start + len(exchange.responses)]
                    for start, exchange in zip(replies.replies.starts, exchanges, strict=True)
                ]
        return result

    def _choose(self, language: str) -> list[Chosen]:
        settings = {each.name: getattr(self, each.name) for each in fields(self) if each.init}
        names = [DEFAULTS] if self.names is None else self.names
        return choose(names, settings | {"language": language})


def _usable_contexts(metric: ReplyMetric, replies: ReplySet) -> np.ndarray:
    usable = np.ones(len(replies.queries), bool)
    if metric.needs_references:
        usable &= replies.references.sizes > 0
        if not usable.any():
            raise Unavailable("needs references")
    if metric.needs_context:
        usable &= [bool(exchange.context) for exchange in replies.exchanges]
        if not usable.any():
            raise Unavailable("needs contexts")
    return np.flatnonzero(usable)


def _measure(
    metric: ReplyMetric, replies: ReplySet, contexts: np.ndarray, sample: Sample | None
) -> Measures:
    """The contexts that are left out count for nothing, so all statistics resample together."""
    if sample is not None:
        replies, contexts = replies.first_replies(), sample.of(contexts)
    return {
        key: each.placed(contexts, len(replies.queries)) if isinstance(each, Statistic) else each
        for key, each in metric.measure(replies.select(contexts)).items()
    }
