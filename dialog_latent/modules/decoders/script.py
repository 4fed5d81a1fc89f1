"""A dialog as a language model reads it: a line for each turn, after its speaker's letter."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dialog_latent.dataset_readers.fields import PASSAGE_TOKENS, Example
from dialog_latent.text.tokenization import Pieces


class Thread(NamedTuple):
    """Consecutive turns, among which are the replies of one or more examples."""

    ids: np.ndarray
    is_reply: np.ndarray


class Script:
    """The first speaker is `A:`, and anyone who is not is `B:`. They follow the token `start`,
    and any `heading` on a line of its own.
    """

    def __init__(self, tokenization: Pieces, start: int, heading: str) -> None:
        self._start = [start, *tokenization.encode_raw(f"{heading}\n" if heading else "")]
        self._letters = [tokenization.encode_raw(name) for name in ("A:", "B:")]

    def prompt(self, example: Example) -> np.ndarray:
        """The latest turns that fit, and the letter of whoever replies."""
        totals = np.cumsum([len(turn.ids) for turn in reversed(example.context)])
        first = len(totals) - max(1, int((totals <= PASSAGE_TOKENS).sum()))
        turns, own_turns = example.context[first:], example.own_turns[first:]
        opener = own_turns[0] if own_turns else True
        parts: list[Sequence[int] | np.ndarray] = [self._start]
        for turn, own in zip(turns, own_turns, strict=True):
            parts += [self._letters[own != opener], turn.ids]
        return np.concatenate([*parts, self._letters[not opener]])

    def threads(self, examples: Sequence[Example], reach_back: bool) -> list[Thread]:
        """Each example's context and reply. One that answers the last one's reply carries on its
        thread, so that a dialog is read once. It then sees all that the last one saw, which may be
        more than its own context only if `reach_back` is true.
        """
        threads: list[list[tuple[Sequence[int] | np.ndarray, bool]]] = []
        previous, size, is_b = None, 0, False
        for example in examples:
            size += len(example.reply.ids)
            if previous and size <= PASSAGE_TOKENS and _follows(example, previous, reach_back):
                is_b ^= not example.own_turns[-1]
                threads[-1].append((self._letters[is_b], False))
            else:
                prompt = self.prompt(example)
                is_b = prompt[-len(self._letters[1]) :].tolist() == self._letters[1]
                size = len(prompt) + len(example.reply.ids)
                threads.append([(prompt, False)])
            threads[-1].append((example.reply.ids, True))
            previous = example
        return [
            Thread(
                np.concatenate([ids for ids, _ in parts]),
                np.concatenate([np.full(len(ids), is_reply) for ids, is_reply in parts]),
            )
            for parts in threads
        ]


def _follows(example: Example, previous: Example, reach_back: bool) -> bool:
    """Whether `example` has the turns of `previous` and then its reply, with the same speakers."""
    turns, earlier = list(example.context), [*previous.context, previous.reply]
    if not turns or not (reach_back or len(turns) == len(earlier)):
        return False
    flags = [own == example.own_turns[-1] for own in example.own_turns]
    same_speakers = flags == [*previous.own_turns, True][-len(turns) :]
    return same_speakers and all(map(operator.is_, turns, earlier[-len(turns) :]))
