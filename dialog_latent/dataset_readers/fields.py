"""The fields that models read.

None becomes a padded tensor. A batch is a list of them, which a model packs in one step.
"""

import sys
from collections.abc import Hashable, Iterator, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from allennlp.data import Field, Vocabulary

from dialog_latent.corpora.dialog import NO_CONDITIONS, Conditions, Pair, Turn
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.text.placeholders import Placeholders
from dialog_latent.text.tokenization import Tokenization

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
    """One turn. Once indexed, `ids` are the ids of its `units`, and the tokenization's `end`."""

    __slots__ = ("_tokenization", "_vocab", "ids", "text", "units", "was_cut")
    ids: np.ndarray

    def __init__(self, text: str, tokenization: Tokenization) -> None:
        units = tokenization.split(text)
        self.text = text
        self.was_cut = len(units) > MAX_TOKENS
        self.units = tuple(sys.intern(u) if type(u) is str else u for u in units[:MAX_TOKENS])
        self._tokenization = tokenization
        self._vocab: Vocabulary | None = None

    @property
    def tokens(self) -> tuple[str, ...]:
        """Its words as metrics see them, whatever the model reads."""
        tokenization = self._tokenization
        return tuple(tokenization.cleaning.tokenize(tokenization.prepare(self.text))[:MAX_TOKENS])

    def count_words(self) -> int:
        """Of as much of the turn as its ids hold."""
        if not self.was_cut:
            return len(self.tokens)
        tokenization = self._tokenization
        return len(tokenization.cleaning.tokenize(tokenization.decode(self.ids[:-1].tolist())))

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        self._tokenization.count(self.units, counter)

    def index(self, vocab: Vocabulary) -> None:
        if self._vocab is not vocab:  # Examples share their utterances.
            ids = self._tokenization.index(self.units, vocab)
            self.ids = np.array([*ids, self._tokenization.end], np.int64)
            self._vocab = vocab

    def __len__(self) -> int:
        return len(self.units)

    def __str__(self) -> str:
        return self.text


class Example(_UnpaddedField):
    """A context, oldest turn first, and the replies that it really got, if they are known.

    # Parameters

    own_turns : Marks the turns spoken by whoever replies.
    conditions : What else the reply may depend on.
    source : The whole exchange as written. A model reads only its last turns, with placeholders.
    placeholders : The conversation's, if the model has any.
    """

    __slots__ = ("conditions", "context", "own_turns", "placeholders", "references", "source")

    def __init__(
        self,
        context: Sequence[Utterance],
        own_turns: Sequence[bool],
        references: Sequence[Utterance] = (),
        conditions: Conditions = NO_CONDITIONS,
        source: Pair | None = None,
        placeholders: Placeholders | None = None,
    ) -> None:
        self.context = context
        self.own_turns = own_turns
        self.references = references
        self.conditions = conditions
        self.source = source
        self.placeholders = placeholders

    @property
    def query(self) -> Utterance:
        return self.context[-1]

    @property
    def reply(self) -> Utterance:
        return self.references[0]

    def with_reply(self, reply: Utterance) -> "Example":
        return Example(
            self.context, self.own_turns, [reply], self.conditions, self.source, self.placeholders
        )

    def with_responses(self, responses: Sequence[str]) -> Exchange:
        if self.source is None:
            return Exchange([*map(str, self.context)], [*map(str, self.references)], responses)
        context, references = self.source.context, self.source.references
        conditions = _as_json(self.source.conditions) | {"speakers": [t.speaker for t in context]}
        return Exchange(
            [turn.text for turn in context],
            [turn.text for turn in references],
            responses,
            conditions,
        )

    def mask(self, reply: str) -> str:
        """A possible reply, with the placeholders that it would have as the next turn."""
        return deepcopy(self.placeholders).mask(reply) if self.placeholders else reply

    def details(self) -> dict[str, str] | None:
        """What each placeholder that a reply may use stands for. None if the model has none."""
        if self.placeholders is None or self.source is None:
            return None
        return self.placeholders.values(_known_texts(self.source.context, self.source.conditions))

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


def _as_json(conditions: Conditions) -> dict[str, Any]:
    """Those that are known, as a predictor takes them."""
    values = conditions._asdict() | {
        "persona": list(conditions.persona),
        "labels": dict(conditions.labels),
        "knowledge": [f if isinstance(f, str) else dict(f) for f in conditions.knowledge],
    }
    return {key: value for key, value in values.items() if value}


def _known_texts(context: Sequence[Turn], conditions: Conditions) -> Iterator[str]:
    yield from (turn.text for turn in context)
    yield from (conditions.situation, *conditions.persona)
    for fact in conditions.knowledge:
        yield from [fact] if isinstance(fact, str) else (value for _, value in fact)


class Passage(_UnpaddedField):
    """Consecutive turns.

    # Parameters

    speakers : Each turn's, as anything that tells them apart.
    learned : Marks the turns that a model is to learn to write, and not only read. By default all.
    lead_in : The turn before them, and its speaker, if the passage does not open its dialog.
    """

    __slots__ = ("lead_in", "learned", "speakers", "turns")

    def __init__(
        self,
        turns: Sequence[Utterance],
        speakers: Sequence[Hashable],
        learned: Sequence[bool] | None = None,
        lead_in: tuple[Utterance, Hashable] | None = None,
    ) -> None:
        self.turns = turns
        self.speakers = speakers
        self.learned = [True] * len(turns) if learned is None else learned
        self.lead_in = lead_in

    def contexts(self) -> list[Example]:
        """What comes before each turn."""
        said = [*filter(None, [self.lead_in]), *zip(self.turns, self.speakers, strict=True)]
        return [
            Example([turn for turn, _ in said[:number]], [s == speaker for _, s in said[:number]])
            for number, speaker in enumerate(self.speakers, len(said) - len(self.turns))
        ]

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        for turn in self.turns:
            turn.count_vocab_items(counter)

    def index(self, vocab: Vocabulary) -> None:
        for turn in self.turns:
            turn.index(vocab)
        if self.lead_in:
            self.lead_in[0].index(vocab)

    def __len__(self) -> int:
        return sum(map(len, self.turns))

    def __str__(self) -> str:
        return " / ".join(turn.text for turn in self.turns)
