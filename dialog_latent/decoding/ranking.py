"""Picks, from a context's candidate replies, good ones that differ from each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from allennlp.common import Registrable

from dialog_latent.scoring.metrics.echo import is_echo

_ECHO_OVERLAP = 0.5
_LAST_RESORT = 1000.0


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

    less `redundancy_weight` times the share of its word pairs that earlier picks have (maximal
    marginal relevance).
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
        pairs = [set(pairwise([None, *candidate.words])) for candidate in candidates]
        waiting = sorted(range(len(candidates)), key=lambda number: -scores[number])
        picked: list[int] = []
        seen: set[tuple[int | None, int | None]] = set()
        for _ in range(count):
            best, best_value = waiting[0], -math.inf
            for number in waiting:
                if scores[number] <= best_value:
                    break
                shared = len(pairs[number] & seen) / max(1, len(pairs[number]))
                penalty = self.redundancy_weight * shared if shared < 1 else _LAST_RESORT / 2
                if scores[number] - penalty > best_value:
                    best, best_value = number, scores[number] - penalty
            waiting.remove(best)
            picked.append(best)
            seen |= pairs[best]
        return picked

    def _score(self, candidate: Candidate, query: Sequence[int]) -> float:
        tokens = max(1, len(candidate.words))
        echoes = is_echo(candidate.words, query, _ECHO_OVERLAP)
        return (
            self.match_weight * candidate.match
            + self.topic_weight * candidate.affinity / math.sqrt(tokens)
            - self.fluency_weight * math.log(candidate.perplexity)
            + self.length_weight * math.log(tokens)
            - _LAST_RESORT * (echoes or not candidate.finished)
        )
