"""Cuts dialogs into what a model reads at once: utterances, passages or examples."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from dialog_latent.corpora.dialog import Conditions, Dialog, Pair, Turn, pairs, utterances
from dialog_latent.corpora.overlap.hashing import stable_hash
from dialog_latent.dataset_readers.fields import PASSAGE_TOKENS, Example, Passage, Utterance
from dialog_latent.dataset_readers.masking import masked
from dialog_latent.text.placeholders import Placeholders
from dialog_latent.text.tokenization import Tokenization, Words

_WHOLE_CONTEXT = 100
"""The most turns that an example keeps for the scorer, or an evaluation's file would grow with the
square of a dialog's length."""


class Units:
    """Each distinct turn is tokenized once, and shared by all that hold it."""

    def __init__(
        self, dialogs: Sequence[Dialog], tokenization: Tokenization, placeholders: bool
    ) -> None:
        self._written = dialogs
        self._read: list[tuple[Dialog, Placeholders | None]] = [
            masked(dialog) if placeholders else (dialog, None) for dialog in dialogs
        ]
        self._tokenization = tokenization
        texts = set(utterances(dialog for dialog, _ in self._read))
        self.known = {text: Utterance(text, tokenization) for text in texts}

    def utterances(self) -> Iterator[Utterance]:
        """The turns to learn."""
        return (self.known[turn.text] for turn in self._turns() if turn.learn)

    def passages(self) -> Iterator[Passage]:
        for dialog, _ in self._read:
            runs: list[list[Turn]] = []
            room = 0
            for turn in dialog.turns + dialog.references[:1]:
                size = len(self.known[turn.text]) + 1
                if size > room:
                    runs.append([])
                    room = PASSAGE_TOKENS
                runs[-1].append(turn)
                room -= size
            lead_in = None
            for run in runs:
                turns, speakers = [self.known[t.text] for t in run], [t.speaker for t in run]
                if any(learned := [turn.learn for turn in run]):
                    yield Passage(turns, speakers, learned, lead_in)
                lead_in = turns[-1], speakers[-1]

    def examples(self, max_turns: int) -> Iterator[Example]:
        for written, (dialog, placeholders) in zip(self._written, self._read, strict=True):
            whole = pairs([written], max(max_turns, _WHOLE_CONTEXT))
            for pair, source in zip(pairs([dialog], max_turns), whole, strict=True):
                yield self._example(pair, source, placeholders)

    def open_example(self, max_turns: int, conditions: Conditions) -> Example:
        """The only dialog, as a context that has no reply yet."""
        (written,), ((dialog, placeholders),) = self._written, self._read
        read = conditions._replace(
            persona=dialog.personas[0][1], situation=dialog.situation, knowledge=dialog.knowledge
        )
        source = Pair(written.turns, (), conditions)
        return self._example(Pair(dialog.turns[-max_turns:], (), read), source, placeholders)

    def start_counts(self, with_context: bool, shuffled: bool) -> None:
        """Prepares the counting of the vocabulary.

        `with_context` counts the turns that are not learned, so that they can still be read.
        `shuffled` hides the order in which words were met, which would spell out rare sentences.
        """
        words = self._tokenization
        if not isinstance(words, Words):
            return
        counts: Counter[str] = Counter()
        if shuffled:
            met = {token for utterance in self.known.values() for token in utterance.units}
            counts.update(dict.fromkeys(sorted(met, key=stable_hash), 0))
        if with_context:
            others = (self.known[turn.text] for turn in self._turns() if not turn.learn)
            counts.update(token for utterance in others for token in utterance.units)
        words.first_counts = counts

    def _turns(self) -> Iterator[Turn]:
        return (turn for dialog, _ in self._read for turn in dialog.turns + dialog.references)

    def _example(self, pair: Pair, source: Pair, placeholders: Placeholders | None) -> Example:
        return Example(
            [self.known[turn.text] for turn in pair.context],
            [turn.speaker == pair.conditions.speaker for turn in pair.context],
            [self.known[turn.text] for turn in pair.references],
            pair.conditions,
            source,
            placeholders,
        )


def shuffle_histories(examples: Sequence[Example]) -> None:
    """Swaps the words of earlier turns among contexts of one length, and keeps their speakers."""
    donors: dict[int, list[Sequence[Utterance]]] = defaultdict(list)
    for example in random.Random(0).sample(examples, len(examples)):
        donors[len(example.context)].append(example.context)
    for example in examples:
        example.context = [*donors[len(example.context)].pop()[:-1], example.query]
