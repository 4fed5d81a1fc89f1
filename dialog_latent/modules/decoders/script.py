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
        """Each example's context and reply. One whose context holds the last one's reply carries
        on its thread, so that a dialog is read once. It then sees all that the last one saw, which
        may be more than its own context only if `reach_back` is true.
        """
        threads: list[list[tuple[Sequence[int] | np.ndarray, bool]]] = []
        previous, size, is_b = None, 0, False
        for example in examples:
            shared = _shared_turns(example, previous, reach_back) if previous else 0
            size += sum(len(turn.ids) for turn in (*example.context[shared:], example.reply))
            if shared and size <= PASSAGE_TOKENS:
                is_b ^= not example.own_turns[shared - 1]
                for turn, own in list(zip(example.context, example.own_turns, strict=True))[
                    shared:
                ]:
                    threads[-1] += [(self._letters[is_b == own], False), (turn.ids, False)]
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


def _shared_turns(example: Example, previous: Example, reach_back: bool) -> int:
    """How many of the context's first turns are the last of `previous`, with the same speakers.

    Without `reach_back` they must be all of its turns, reply included.
    """
    turns, flags = [*previous.context, previous.reply], [*previous.own_turns, True]
    for count in range(len(turns), 0, -1) if reach_back else [len(turns)]:
        ours, own_turns = example.context[:count], example.own_turns[:count]
        same_turns = len(ours) == count and all(map(operator.is_, ours, turns[-count:]))
        if same_turns and [own == own_turns[-1] for own in own_turns] == flags[-count:]:
            return count
    return 0
