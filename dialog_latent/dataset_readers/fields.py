"""The fields that models read.

None becomes a padded tensor. A batch is a list of them, which a model packs in one step.
"""

import sys
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
from allennlp.data import Field, Vocabulary

from dialog_latent.kernels.packing import BOUNDARY, UNKNOWN
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.text.cleaning import Cleaning

MAX_TOKENS = 300
"""Models read this many tokens of a turn. References are always scored whole."""
PASSAGE_TOKENS = 256
"""The most tokens in a passage of several turns, with their end markers."""


class _UnpaddedField(Field):
    __slots__ = ()

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> Any:
        return self

    def batch_tensors(self, tensor_list: list[Any]) -> Any:
        return tensor_list

    def human_readable_repr(self) -> Any:
        return str(self)


class Utterance(_UnpaddedField):
    """One turn. Once indexed, `ids` are its word ids followed by `BOUNDARY`."""

    __slots__ = ("_vocab", "ids", "text", "tokens", "was_cut")
    ids: np.ndarray

    def __init__(self, text: str, cleaning: Cleaning) -> None:
        tokens = cleaning.tokenize(text)
        self.text = text
        self.tokens = tuple(map(sys.intern, tokens[:MAX_TOKENS]))
        self.was_cut = len(tokens) > MAX_TOKENS
        self._vocab: Vocabulary | None = None

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        counts = counter["tokens"]
        for token in self.tokens:
            counts[token] += 1

    def index(self, vocab: Vocabulary) -> None:
        if self._vocab is not vocab:  # Examples share their utterances.
            find = vocab.get_token_to_index_vocabulary().get
            self.ids = np.array([*map(find, self.tokens, repeat(UNKNOWN)), BOUNDARY], np.int64)
            self._vocab = vocab

    def __len__(self) -> int:
        return len(self.tokens)

    def __str__(self) -> str:
        return self.text


class Example(_UnpaddedField):
    """A context, oldest turn first, and the replies that it really got, if they are known.

    `own_turns` marks the turns spoken by whoever replies.
    """

    __slots__ = ("context", "own_turns", "references")

    def __init__(
        self,
        context: Sequence[Utterance],
        own_turns: Sequence[bool],
        references: Sequence[Utterance] = (),
    ) -> None:
        self.context = context
        self.own_turns = own_turns
        self.references = references

    @property
    def query(self) -> Utterance:
        return self.context[-1]

    @property
    def reply(self) -> Utterance:
        return self.references[0]

    def with_responses(self, responses: Sequence[str]) -> Exchange:
        return Exchange(list(map(str, self.context)), list(map(str, self.references)), responses)

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        # Earlier turns belong to earlier examples. Most turns count twice, as reply and as query.
        self.query.count_vocab_items(counter)
        self.reply.count_vocab_items(counter)

    def index(self, vocab: Vocabulary) -> None:
        for utterance in (*self.context, *self.references):
            utterance.index(vocab)

    def __len__(self) -> int:
        return len(self.reply)

    def __str__(self) -> str:
        return " / ".join(utterance.text for utterance in self.context)


class Passage(_UnpaddedField):
    """Consecutive turns. `own_turns` marks those of one speaker."""

    __slots__ = ("own_turns", "turns")

    def __init__(self, turns: Sequence[Utterance], own_turns: Sequence[bool]) -> None:
        self.turns = turns
        self.own_turns = own_turns

    def contexts(self) -> list[Example]:
        """What comes before each turn."""
        return [
            Example(self.turns[:number], [each == own for each in self.own_turns[:number]])
            for number, own in enumerate(self.own_turns)
        ]

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        for turn in self.turns:
            turn.count_vocab_items(counter)

    def index(self, vocab: Vocabulary) -> None:
        for turn in self.turns:
            turn.index(vocab)

    def __len__(self) -> int:
        return sum(map(len, self.turns))

    def __str__(self) -> str:
        return " / ".join(turn.text for turn in self.turns)
