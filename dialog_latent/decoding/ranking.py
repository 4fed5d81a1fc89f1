"""Picks, from a context's candidate replies, good ones that differ from each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from allennlp.common import Registrable

from dialog_latent.scoring.metrics.echo import is_echo

_ECHO_OVERLAP = 0.5
LAST_RESORT = 1000.0
"""Taken from the score of a candidate that is to be given only for want of others."""


class Candidate(NamedTuple):
    words: Sequence[int]
    match: float
    """The discriminator's logit that its code suits the context."""
    affinity: float
    """The sum of its words' affinities with the context."""
    perplexity: float
    """Under the training text's trigram model; where there is none, under the unsteered decoder."""
    finished: bool


class Ranker(Registrable):
    """The `ranker` of a config."""

    default_implementation = "weighted"
    candidates: int
    """How many are decoded for each reply wanted."""

    def pick(
        self, candidates: Sequence[Candidate], context: Sequence[Sequence[int]], count: int
    ) -> list[int]:
        """The numbers of `count` candidates, best first. `context` has each turn's ids."""
        raise NotImplementedError


@Ranker.register("weighted")
@dataclass(frozen=True)
class WeightedRanker(Ranker):
    """A candidate's score is

        match_weight * match + topic_weight * affinity / sqrt(tokens)
        - fluency_weight * log perplexity + length_weight * log tokens,

    less `redundancy_weight` times the share of its word pairs that earlier picks have.
    """

    candidates: int = 6
    match_weight: float = 1.0
    topic_weight: float = 1.5
    fluency_weight: float = 2.0
    length_weight: float = -1.5
    redundancy_weight: float = 5.0

    def pick(
        self, candidates: Sequence[Candidate], context: Sequence[Sequence[int]], count: int
    ) -> list[int]:
        scores = [self._score(candidate, context[-1]) for candidate in candidates]
        sentences = [candidate.words for candidate in candidates]
        return best_and_different(sentences, scores, count, self.redundancy_weight)

    def _score(self, candidate: Candidate, query: Sequence[int]) -> float:
        tokens = max(1, len(candidate.words))
        echoes = is_echo(candidate.words, query, _ECHO_OVERLAP)
        return (
            self.match_weight * candidate.match
            + self.topic_weight * candidate.affinity / math.sqrt(tokens)
            - self.fluency_weight * math.log(candidate.perplexity)
            + self.length_weight * math.log(tokens)
            - LAST_RESORT * (echoes or not candidate.finished)
        )


def best_and_different(
    sentences: Sequence[Sequence[int]], scores: Sequence[float], count: int, weight: float
) -> list[int]:
    """The numbers of `count` sentences, by maximal marginal relevance: a score loses `weight` times
    the share of the sentence's token pairs that earlier picks have.
    """
    pairs = [set(pairwise([None, *sentence])) for sentence in sentences]
    waiting = sorted(range(len(sentences)), key=lambda number: -scores[number])
    picked: list[int] = []
    seen: set[tuple[int | None, int | None]] = set()
    for _ in range(count):
        best, best_value = waiting[0], -math.inf
        for number in waiting:
            if scores[number] <= best_value:
                break
            shared = len(pairs[number] & seen) / max(1, len(pairs[number]))
            penalty = weight * shared if shared < 1 else LAST_RESORT / 2
            if scores[number] - penalty > best_value:
                best, best_value = number, scores[number] - penalty
        waiting.remove(best)
        picked.append(best)
        seen |= pairs[best]
    return picked
