"""Ranks a language model's replies by how well they follow their context."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from allennlp.common import Registrable

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.decoding.ranking import LAST_RESORT, best_and_different
from dialog_latent.decoding.search import Decoded
from dialog_latent.modules.decoders.language_model import DialogLm
from dialog_latent.scoring.metrics.echo import is_echo

_REPLIES_AT_ONCE = 32


class LmRanker(Registrable):
    """The `ranker` of a model that is built on a language model."""

    default_implementation = "mutual_information"

    def draws(self, wanted: int) -> int:
        """How many candidates to write for this many replies."""
        raise NotImplementedError

    def pick(
        self,
        lm: DialogLm,
        examples: Sequence[Example],
        written: Decoded,
        count: int,
        max_length: int,
    ) -> list[int]:
        """The numbers of `count` sentences for each example in turn, best first. Every example
        has equally many, and one of `max_length` tokens was cut short. `written` is scored.
        """
        raise NotImplementedError


@LmRanker.register("mutual_information")
@dataclass(frozen=True)
class MutualInformationRanker(LmRanker):
    """After Li et al. (2016). A candidate's score is

        (log p(reply | context) - prior_weight * log p(reply)) / sqrt(tokens)
        + length_weight * log tokens - copy_weight * copied - repeat_weight * repeated,

    less `redundancy_weight` times the share of its token pairs that earlier picks have. `copied` is
    the share of its word pairs that the context has, and `repeated` of its words that it has
    already said. One that is cut short, or is nearly a copy of a turn, comes last.

    `spare` more candidates are written than are wanted, and at least `fewest_candidates`.
    """

    fewest_candidates: int = 12
    spare: int = 6
    prior_weight: float = 0.45
    length_weight: float = 0.4
    copy_weight: float = 2.0
    repeat_weight: float = 2.0
    redundancy_weight: float = 5.0

    def draws(self, wanted: int) -> int:
        return max(self.fewest_candidates, wanted + self.spare)

    def pick(
        self,
        lm: DialogLm,
        examples: Sequence[Example],
        written: Decoded,
        count: int,
        max_length: int,
    ) -> list[int]:
        assert written.log_probabilities is not None
        sentences, likelihoods = map(tuple, written.sentences), written.log_probabilities.tolist()
        candidates, rows = list(zip(sentences, likelihoods, strict=True)), []
        draws = len(candidates) // len(examples)
        for start, example in zip(range(0, len(candidates), draws), examples, strict=True):
            own = [sentence for sentence, _ in candidates[start : start + draws]]
            whole = {s: p for s, p in candidates[start : start + draws] if len(s) < max_length}
            scores = dict(zip(whole, self._scores(lm, example, whole), strict=True))
            found = [scores.get(sentence, -2 * LAST_RESORT) for sentence in own]
            best = best_and_different(own, found, count, self.redundancy_weight)
            rows += [start + row for row in best]
        return rows

    def _scores(
        self, lm: DialogLm, example: Example, likelihoods: dict[tuple[int, ...], float]
    ) -> list[float]:
        tokenization = lm.tokenization
        replies = [[*sentence, tokenization.end] for sentence in likelihoods]
        given, alone = np.array(list(likelihoods.values())), _log_priors(lm, replies)
        turns = [_words(turn.tokens) for turn in example.context]
        said = {pair for turn in turns for pair in pairwise(turn)}
        scores = []
        for reply, information in zip(replies, given - self.prior_weight * alone, strict=True):
            words = _words(tokenization.cleaning.tokenize(tokenization.decode(reply[:-1])))
            copied = sum(pair in said for pair in pairwise(words)) / max(1, len(words) - 1)
            repeated = (len(words) - len(set(words))) / max(1, len(words))
            scores.append(
                information / math.sqrt(len(reply))
                + self.length_weight * math.log(len(reply))
                - self.copy_weight * copied
                - self.repeat_weight * repeated
                - LAST_RESORT * any(is_echo(words, turn) for turn in turns)
            )
        return scores


def _log_priors(lm: DialogLm, replies: Sequence[list[int]]) -> np.ndarray:
    """log p(reply): of each as the opening of a dialog."""
    prompt, totals = lm.script.prompt(Example([], [])), []
    for start in range(0, len(replies), _REPLIES_AT_ONCE):
        group = replies[start : start + _REPLIES_AT_ONCE]
        tokens = lm.model.log_probabilities([prompt], [group]).split([len(each) for each in group])
        totals += [each.sum() for each in tokens]
    return np.array(list(map(float, totals)))


def _words(tokens: Sequence[str]) -> list[str]:
    return [token for token in tokens if token[0].isalnum()]
