"""Computes the chosen metrics for one or more systems' replies to the same contexts."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from dialog_latent.errors import UserError
from dialog_latent.scoring import bleu, diversity, fluency, relevance, word_vectors
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.scoring.pretrained import CausalLanguageModel, SentenceEncoder, Unavailable
from dialog_latent.scoring.reply_set import ReplySet, Responses, reply_sets
from dialog_latent.scoring.sentences import Sentences
from dialog_latent.scoring.statistics.statistic import Measures, Statistic
from dialog_latent.text.cleaning import get_cleaning

DEFAULT_CLEANING = "readable"
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_PRETRAINED_LM = "distilbert/distilgpt2"

FAMILIES = {
    "paper_bleu": ("paper_bleu_avg", "paper_bleu_max", "paper_bleu_hm"),
    "bleu": ("bleu_avg", "bleu_max", "bleu_hm"),
    "diversity": (
        "intra_1",
        "intra_2",
        "inter_1",
        "inter_2",
        "distinct_1",
        "distinct_2",
        "asl",
        "ttr",
    ),
    "ppl": ("ppl",),
    "relevance": ("relevance",),
    "keyword_relevance": ("keyword_relevance",),
    "echo": ("echo",),
    "embedding": word_vectors.KEYS,
    "lm_ppl": ("lm_ppl", "lm_ppl_ratio"),
}
"""Metric keys, grouped by the function that computes them."""
KEYS = tuple(key for keys in FAMILIES.values() for key in keys)


@dataclass
class Scores:
    values: dict[str, float] = field(default_factory=dict)
    statistics: dict[str, Statistic] = field(default_factory=dict)
    """For the metrics that can be resampled."""
    missing: dict[str, str] = field(default_factory=dict)
    """Why each of the other requested metrics has no value."""
    lengths: dict[str, np.ndarray] = field(default_factory=dict)
    """Tokens in each of the "replies" and of the "references"."""

    def add(self, key: str, measure: Statistic | float) -> None:
        value = measure.value if isinstance(measure, Statistic) else measure
        if not math.isfinite(value):
            self.missing[key] = "the replies are too short to measure it"
            return
        self.values[key] = value
        if isinstance(measure, Statistic):
            self.statistics[key] = measure


@dataclass(frozen=True)
class Scorer:
    """Every setting that changes a score. Models load only when a metric in `keys` needs them."""

    cleaning: str = DEFAULT_CLEANING
    language_model: NgramModel | None = None
    names: Sequence[str] | None = None
    """Metric keys or families. By default, all but those of the two optional models below."""
    encoder: str = DEFAULT_ENCODER
    pretrained_lm: str | None = None
    word_vectors: str | Path | None = None
    bleu_order: int = 3
    bleu_end_token: bool = False

    def __post_init__(self) -> None:
        get_cleaning(self.cleaning)
        if self.bleu_order not in bleu.ORDERS:
            raise UserError(f"the order of paper BLEU must be 1 to 4, not {self.bleu_order}")
        known = dict.fromkeys([*FAMILIES, *KEYS])
        for name in self.names or ():
            if name not in known:
                raise UserError(f"unknown metric {name!r}: choose from {', '.join(known)}")

    @property
    def keys(self) -> list[str]:
        names = self.names
        if names is None:
            optional = {"embedding": self.word_vectors, "lm_ppl": self.pretrained_lm}
            names = [family for family in FAMILIES if optional.get(family, True)]
        wanted = {key for name in names for key in FAMILIES.get(name, (name,))}
        return [key for key in KEYS if key in wanted]

    def score(self, exchanges: Sequence[Exchange]) -> Scores:
        return self.score_systems(exchanges)[0]

    def score_systems(
        self,
        exchanges: Sequence[Exchange],
        others: Sequence[Responses] = (),
        sampled: Collection[int] = (),
    ) -> list[Scores]:
        """Scores the exchanges' replies, then each of the `others`, sharing counts and embeddings.

        To keep them cheap, the `others` get no `lm_ppl`, and for those whose index is in `sampled`
        the sentence encoder sees only each context's first reply.
        """
        if not exchanges:
            return [Scores(missing=dict.fromkeys(self.keys, "there are no replies"))]
        systems = reply_sets(exchanges, get_cleaning(self.cleaning).tokenize, others)
        results = [Scores(lengths=system.lengths()) for system in systems]
        for family, members in FAMILIES.items():
            keys = [key for key in self.keys if key in members]
            if not keys:
                continue
            try:
                metric = self._metric(family, systems[0].sentences)
                for index, (system, scores) in enumerate(zip(systems, results, strict=True), -1):
                    if family == "lm_ppl" and index >= 0:
                        break
                    thin = family == "relevance" and index in sampled
                    measures = metric(system.first_replies() if thin else system)
                    for key in keys:
                        scores.add(key, measures[key])
            except Unavailable as reason:
                for scores in results:
                    scores.missing.update(dict.fromkeys(keys, str(reason)))
        return results

    def _metric(self, family: str, sentences: Sentences) -> Callable[[ReplySet], Measures]:
        match family:
            case "paper_bleu":
                return partial(
                    bleu.paper_bleu, order=self.bleu_order, end_token=self.bleu_end_token
                )
            case "bleu":
                return bleu.bleu
            case "diversity":
                return diversity.diversity
            case "echo":
                return diversity.echo
            case "keyword_relevance":
                return relevance.keyword_relevance
            case "relevance":
                encoder = SentenceEncoder(self.encoder)
                return partial(relevance.relevance, embed=self._by_row(encoder, sentences))
            case "lm_ppl":
                model = CausalLanguageModel(self.pretrained_lm or DEFAULT_PRETRAINED_LM)
                return partial(fluency.pretrained_perplexity, losses=self._by_row(model, sentences))
            case "ppl" if self.language_model:
                perplexities = self.language_model.perplexities(sentences)
                return partial(fluency.ngram_perplexity, perplexities=perplexities)
            case "ppl":
                raise Unavailable(
                    "needs training data (--train) or an n-gram model (--ngram-model)"
                )
            case "embedding" if self.word_vectors:
                vectors = word_vectors.read_word_vectors(self.word_vectors, sentences.words)
                return partial(word_vectors.embedding_scores, vectors=vectors)
            case _:
                raise Unavailable("needs a word-vector file (--word-vectors)")

    def _by_row(
        self, model: Callable[[Sequence[str]], np.ndarray], sentences: Sentences
    ) -> Callable[[np.ndarray], np.ndarray]:
        """Runs `model` once on each distinct cleaned text. An empty text gives zeros."""
        detokenize = get_cleaning(self.cleaning).detokenize
        texts = [detokenize(tokens) for tokens in sentences]
        outputs = {"": np.zeros_like(model(["."])[0])}

        def lookup(rows: np.ndarray) -> np.ndarray:
            wanted = [texts[row] for row in rows]
            if new := list(set(wanted) - outputs.keys()):
                outputs.update(zip(new, model(new), strict=True))
            return np.array([outputs[text] for text in wanted], float)

        return lookup
