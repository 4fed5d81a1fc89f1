"""Corpora to instances: utterances or passages for stage 1, and context-reply pairs for stage 2."""

import functools
import logging
import random
from collections.abc import Iterator, Sequence
from typing import Any

from allennlp.data import DatasetReader, Instance

from dialog_latent.archives.assets import Assets
from dialog_latent.corpora.corpus import detect_corpus, read_split
from dialog_latent.corpora.dialog import Dialog, Pair, Turn, pairs, utterances
from dialog_latent.corpora.overlap.seen import SeenText
from dialog_latent.dataset_readers.fields import (
    MAX_TOKENS,
    PASSAGE_TOKENS,
    Example,
    Passage,
    Utterance,
)
from dialog_latent.errors import UserError
from dialog_latent.text.cleaning import get_cleaning

logger = logging.getLogger(__name__)

_SPLITS = ("train", "validation", "test")


class DialogReader(DatasetReader):
    """Reads `PATH` or `PATH#split`. With no `PATH`, a public corpus is downloaded.

    # Parameters

    unit : `utterances`, `passages` (dialogs, the long ones cut between turns) or `pairs`.
    cleaning : How text becomes tokens: `readable`, `paper` or `wordpunct`.
    max_turns : How many turns a context keeps, the query included.
    held_out : True for validation and test data. Other data is recorded as the training data.
    deduplicate : Whether held-out pairs whose query or reply occurs in training are dropped.
        By default they are for DailyDialog, as in the paper.
    near_duplicates : Also drop the pairs that nearly occur in training.
    shuffle_history : Give each query the earlier turns of another context, to see if they matter.
    """

    corpus: str

    def __init__(
        self,
        unit: str = "pairs",
        cleaning: str = "readable",
        max_turns: int = 1,
        held_out: bool = False,
        deduplicate: bool | None = None,
        near_duplicates: bool = False,
        shuffle_history: bool = False,
        max_instances: int | None = None,
        serialization_dir: str | None = None,
    ) -> None:
        # The `dialog` loader shares out training batches; every worker validates on all the data.
        super().__init__(
            max_instances, manual_distributed_sharding=True, serialization_dir=serialization_dir
        )
        self._set_distributed_info(None)
        if unit not in ("utterances", "passages", "pairs"):
            raise UserError(f"unit must be utterances, passages or pairs, not {unit!r}")
        if max_turns < 1:
            raise UserError(f"max_turns must be at least 1, not {max_turns}")
        self.cleaning = get_cleaning(cleaning)
        self._unit = unit
        self._max_turns = max_turns
        self._held_out = held_out
        self._deduplicate = True if near_duplicates else deduplicate
        self._near_duplicates = near_duplicates
        self._shuffle_history = shuffle_history
        self._assets = Assets(serialization_dir) if serialization_dir else None
        if held_out and unit == "pairs" and self._assets and self._assets.exist():
            _ = self._seen  # An archive's files are gone by the time its reader is used.

    @functools.cached_property
    def _seen(self) -> SeenText | None:
        """The training text, if held-out pairs must avoid it."""
        if self._deduplicate is False:
            return None
        if self._assets is None:
            raise UserError("de-duplication needs the serialization_dir of a training run")
        wanted = self._deduplicate or self._assets.manifest().corpus == "dailydialog"
        return self._assets.seen() if wanted else None

    def _read(self, file_path: Any) -> Iterator[Instance]:
        path, mark, split = str(file_path).rpartition("#")
        if not mark or split not in _SPLITS:
            path, split = str(file_path), "" if self._held_out else "train"
        dialogs = read_split(self.corpus, path or None, split or None)
        if not self._held_out and self._assets:
            corpus = detect_corpus(path) if self.corpus == "custom" else self.corpus
            for_replies = self._unit == "pairs"
            self._assets.record(dialogs, corpus, self.cleaning, for_replies, self._near_duplicates)

        known = {text: Utterance(text, self.cleaning) for text in set(utterances(dialogs))}
        if cut := sum(utterance.was_cut for utterance in known.values()):
            logger.warning("%s: %d turns are cut to %d tokens", file_path, cut, MAX_TOKENS)
        if self._unit == "utterances":
            for text in utterances(dialogs):
                yield Instance({"utterances": known[text]})
        elif self._unit == "passages":
            for dialog in dialogs:
                for passage in _passages(dialog, known):
                    yield Instance({"passages": passage})
        else:
            for context, references in self._pairs(dialogs, str(file_path)):
                example = Example(
                    [known[turn.text] for turn in context],
                    [turn.speaker == references[0].speaker for turn in context],
                    [known[turn.text] for turn in references],
                )
                yield Instance({"examples": example})

    def _pairs(self, dialogs: Sequence[Dialog], source: str) -> list[Pair]:
        kept = found = list(pairs(dialogs, self._max_turns))
        if not found:
            raise UserError(
                f"{source}: no dialog has two turns, so there is no reply to learn from"
            )
        if self._held_out and self._seen is not None:
            kept = [pair for pair in found if not self._seen.holds(pair)]
            logger.info("%s: %d of %d pairs are not in training", source, len(kept), len(found))
            if not kept:
                raise UserError(
                    f"{source}: all {len(found)} pairs repeat the training data. To keep them, "
                    "set validation_dataset_reader.deduplicate to false"
                )
        return _with_shuffled_history(kept) if self._shuffle_history else kept

    def text_to_instance(
        self, context: Sequence[str], speakers: Sequence[str] | None = None
    ) -> Instance:
        """A context to reply to. Two speakers alternate, unless `speakers` names each turn's.

        The reply is by someone other than the last speaker.
        """
        names = speakers or ["AB"[turn % 2] for turn in range(len(context))]
        turns = [Utterance(text, self.cleaning) for text in context[-self._max_turns :]]
        own_turns = [name != names[-1] for name in names[-self._max_turns :]]
        return Instance({"examples": Example(turns, own_turns)})


def _passages(dialog: Dialog, known: dict[str, Utterance]) -> Iterator[Passage]:
    runs: list[list[Turn]] = []
    room = 0
    for turn in dialog.turns + dialog.references[:1]:
        size = len(known[turn.text]) + 1
        if size > room:
            runs.append([])
            room = PASSAGE_TOKENS
        runs[-1].append(turn)
        room -= size
    for run in runs:
        own_turns = [turn.speaker == run[-1].speaker for turn in run]
        yield Passage([known[turn.text] for turn in run], own_turns)


def _with_shuffled_history(found: Sequence[Pair]) -> list[Pair]:
    """Swaps the words of earlier turns among contexts of one length, and keeps their speakers."""
    donors: dict[int, list[Pair]] = {}
    for pair in random.Random(0).sample(found, len(found)):
        donors.setdefault(len(pair.context), []).append(pair)
    shuffled = []
    for context, references in found:
        donor = donors[len(context)].pop().context
        history = [Turn(new.text, old.speaker) for new, old in zip(donor, context, strict=True)]
        shuffled.append(Pair((*history[:-1], context[-1]), references))
    return shuffled


@DatasetReader.register("sample")
class SampleReader(DialogReader):
    corpus = "sample"


@DatasetReader.register("dailydialog")
class DailyDialogReader(DialogReader):
    corpus = "dailydialog"


@DatasetReader.register("switchboard")
class SwitchboardReader(DialogReader):
    corpus = "switchboard"


@DatasetReader.register("custom")
class CustomReader(DialogReader):
    corpus = "custom"
