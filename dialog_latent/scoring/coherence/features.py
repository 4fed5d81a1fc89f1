"""The signs, in a reply and its context, that a judge weighs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from dialog_latent.scoring.coherence.association import Association
from dialog_latent.scoring.coherence.spelling import standardize, words
from dialog_latent.scoring.pretrained import SentenceEncoder

if TYPE_CHECKING:
    from dialog_latent.scoring.coherence.likelihood import Likelihood

LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TURNS = 10
NAMES = (
    *("likelihood", "pmi", "negative_pmi", "opening_pmi"),
    *("similarity", "capped_similarity", "paraphrase"),
    *("echo", "copied_words", "copied_bigrams", "repetition"),
)


@dataclass
class Features:
    """Loads its models when first called."""

    language_model: str = LANGUAGE_MODEL
    encoder: str = ENCODER
    association: Association | None = None
    cuda_device: int | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return NAMES if self.association is None else (*NAMES, "association")

    def __call__(self, contexts: Sequence[Sequence[str]], replies: Sequence[str]) -> np.ndarray:
        """shape: (replies, names)"""
        standard = {given: _standard_context(given) for given in set(map(tuple, contexts))}
        turns = [standard[tuple(context)] for context in contexts]
        texts = [standardize(reply) or "..." for reply in replies]
        vectors = self._embed({*texts, *(turn for each in turns for turn in each[-2:])})
        likelihoods = self._likelihood(turns, texts)
        rows = [
            _surprise(*likelihood)
            | _meaning([vectors[turn] for turn in context[-2:]], vectors[reply])
            | _reuse([words(turn) for turn in context], words(reply))
            for context, reply, likelihood in zip(turns, texts, likelihoods, strict=True)
        ]
        table = np.array([[row[name] for name in NAMES] for row in rows], float)
        if self.association is None:
            return table
        return np.column_stack([table, self.association([each[-1] for each in turns], texts)])

    def _embed(self, texts: set[str]) -> dict[str, np.ndarray]:
        ordered = sorted(texts)
        return dict(zip(ordered, self._encoder(ordered), strict=True))

    @cached_property
    def _encoder(self) -> SentenceEncoder:
        return SentenceEncoder(self.encoder, self.cuda_device)

    @cached_property
    def _likelihood(self) -> "Likelihood":
        from dialog_latent.scoring.coherence.likelihood import Likelihood  # It imports torch.

        return Likelihood(self.language_model, self.cuda_device)


def _standard_context(context: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(standardize, context[-MAX_TURNS:]))) or ("...",)


def _surprise(given: np.ndarray, alone: np.ndarray) -> dict[str, float]:
    """Pointwise mutual information (PMI) is what the context adds to a token's log-probability."""
    pmi = given[: len(alone)] - alone
    root = np.sqrt(len(pmi))
    return {
        "likelihood": given.mean(),
        "pmi": pmi.clip(-3, 3).sum() / root,  # Clipped, or one copied rare word would decide.
        "negative_pmi": pmi.clip(max=0).sum() / root,
        "opening_pmi": pmi[:3].mean(),
    }


def _meaning(turns: list[np.ndarray], reply: np.ndarray) -> dict[str, float]:
    """In three pieces, since a reply should be near the query, but not too near."""
    cosines = [float(turn @ reply) for turn in turns]
    return {
        "similarity": cosines[-1],
        "capped_similarity": min(cosines[-1], 0.3),
        "paraphrase": max(max(cosines) - 0.6, 0),
    }


def _reuse(turns: list[list[str]], reply: list[str]) -> dict[str, float]:
    own, bigrams = set(reply), list(pairwise(reply))
    query, recent = set(turns[-1]), {bigram for turn in turns[-3:] for bigram in pairwise(turn)}
    jaccard = max(len(own.intersection(turn)) / max(len(own.union(turn)), 1) for turn in turns)
    return {
        "echo": jaccard**2,
        "copied_words": sum(word in query for word in reply) / max(len(reply), 1),
        "copied_bigrams": sum(bigram in recent for bigram in bigrams) / max(len(bigrams), 1),
        "repetition": (len(bigrams) - len(set(bigrams))) / max(len(bigrams), 1),
    }
