"""Corpora to instances: utterances or passages for stage 1, and context-reply pairs for stage 2."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from allennlp.data import DatasetReader, Instance

from dialog_latent.archives.assets import FORMAT, Assets, Manifest, outline
from dialog_latent.archives.tokenizer_file import fetch_tokenizer
from dialog_latent.corpora.corpus import complete, detect_corpus, find_source, read_split
from dialog_latent.corpora.dialog import NO_CONDITIONS, Conditions, Dialog, digest, utterances
from dialog_latent.corpora.options import ReadOptions
from dialog_latent.corpora.overlap.seen import SeenText
from dialog_latent.corpora.public import own_or_public
from dialog_latent.dataset_readers.fields import MAX_TOKENS, Example
from dialog_latent.dataset_readers.masking import masked
from dialog_latent.dataset_readers.requests import open_dialog
from dialog_latent.dataset_readers.units import Units, shuffle_histories
from dialog_latent.errors import UserError
from dialog_latent.run_folders import choose_stage_one
from dialog_latent.text.casing import Casing
from dialog_latent.text.cleaning import get_cleaning
from dialog_latent.text.mending import is_loose, mend
from dialog_latent.text.tokenization import Tokenization, Words

logger = logging.getLogger(__name__)

_SPLITS = ("train", "validation", "test")


class DialogReader(DatasetReader):
    """Reads `PATH` or `PATH#split`. With no `PATH`, a public corpus is downloaded.

    # Parameters

    unit : `utterances`, `passages` (dialogs, the long ones cut between turns) or `pairs`.
    cleaning : How text becomes words: `readable`, `paper` or `wordpunct`.
    tokenization : What the model reads: `{"type": "words"}`, or `{"type": "pieces",
        "pretrained_file": ...}`, with a pretrained model's name or folder, or stage 1's archive.
    placeholders : Whether e-mail addresses, phone numbers and long identifiers become
        placeholders. By default they do in a user's own corpus. True makes a public one private.
    columns, encoding, reply_as : How to read the files, as the command-line options say it.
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
        tokenization: dict[str, str] | None = None,
        placeholders: bool | None = None,
        columns: str = "",
        encoding: str = "",
        reply_as: str = "",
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
        self._kind, self._tokenizer_source = _checked(tokenization or {})
        self.cleaning = get_cleaning(cleaning)
        self.options = ReadOptions(columns, encoding, reply_as)
        self._unit = unit
        self._placeholders = placeholders
        self._max_turns = max_turns
        self._held_out = held_out
        self._deduplicate = True if near_duplicates else deduplicate
        self._near_duplicates = near_duplicates
        self._shuffle_history = shuffle_history
        self._assets = Assets(serialization_dir) if serialization_dir else None
        if self._assets and self._assets.exist():
            # An archive's files are gone by the time its reader is used.
            _ = self._manifest, self.tokenization, held_out and unit == "pairs" and self._seen

    @cached_property
    def _manifest(self) -> Manifest:
        """How the run treats text. Outside a run, it is only cleaned."""
        if self._assets:
            return self._assets.manifest()
        placeholders = bool(self._placeholders)
        return Manifest(FORMAT, self.corpus, self.cleaning.name, "", placeholders=placeholders)

    @cached_property
    def tokenization(self) -> Tokenization:
        if self._assets:
            return self._assets.tokenization()
        if self._kind == "pieces":
            raise UserError("pieces need the serialization_dir of a training run")
        return Words(self.cleaning, self._manifest.spelling, Casing())

    @cached_property
    def _seen(self) -> SeenText | None:
        """The training text, if held-out pairs must avoid it and the run has kept it."""
        if self._deduplicate is False:
            return None
        if self._assets is None:
            raise UserError("de-duplication needs the serialization_dir of a training run")
        return self._assets.seen() if self._drops_repeats else None

    @property
    def _drops_repeats(self) -> bool:
        if self._deduplicate is None:
            return self._manifest.corpus == "dailydialog"
        return self._deduplicate

    def _read(self, file_path: Any) -> Iterator[Instance]:
        path, mark, split = str(file_path).rpartition("#")
        if not mark or split not in _SPLITS:
            path, split = str(file_path), "" if self._held_out else "train"
        if not split and self._training_dialogs(path):
            logger.info("%s is the training data, so its test split is read", path)
            split = "test"
        dialogs = read_split(self.corpus, path or None, split or None, self.options)
        if not self._held_out and self._assets:
            self._record(self._assets, dialogs, path)

        units = Units(dialogs, self.tokenization, self._manifest.placeholders)
        if cut := sum(utterance.was_cut for utterance in units.known.values()):
            logger.warning("%s: %d turns are cut to %d tokens", file_path, cut, MAX_TOKENS)
        if not self._held_out:
            units.start_counts(self._unit == "utterances", shuffled=self._manifest.private)
        if self._unit == "utterances":
            yield from (Instance({"utterances": each}) for each in units.utterances())
        elif self._unit == "passages":
            yield from (Instance({"passages": each}) for each in units.passages())
        else:
            yield from (Instance({"examples": each}) for each in self._examples(units, path))

    def _training_dialogs(self, path: str) -> list[Dialog]:
        """The training split, if the run was trained on the corpus at `path`."""
        source = find_source(self.corpus, path or None, self.options)
        try:
            train = complete(source).splits.get("train", [])
        except UserError:  # It is too small to have been split.
            return []
        return train if self._manifest.describes(train) else []

    def _record(self, assets: Assets, dialogs: Sequence[Dialog], path: str) -> None:
        if assets.exist():
            return assets.check_recorded(dialogs, self.cleaning.name)
        corpus = self.corpus
        if corpus == "custom":
            corpus = own_or_public(detect_corpus(path, self.options), dialogs)
        is_own = corpus == "custom"
        private = is_own or bool(self._placeholders)
        manifest = Manifest(
            FORMAT,
            corpus,
            self.cleaning.name,
            outline(dialogs) if private else digest(dialogs),
            self._kind,
            "exact" if is_own and not is_loose(utterances(dialogs)) else "mended",
            private if self._placeholders is None else self._placeholders,
            private,
        )
        read = [masked(each)[0] for each in dialogs] if manifest.placeholders else dialogs
        texts = list(utterances(read))
        if manifest.spelling == "mended" and manifest.cleaning == "readable":
            texts = list(map(mend, texts))
        tokenizer = seen = None
        if self._kind == "pieces":
            if not self._tokenizer_source:
                raise UserError("dataset_reader.tokenization needs a pretrained_file")
            source = choose_stage_one(self._tokenizer_source, assets.folder.parent, manifest)
            tokenizer = fetch_tokenizer(source)
        if self._unit != "utterances":
            seen = SeenText.from_dialogs(dialogs, near=self._near_duplicates)
        assets.record(manifest, dialogs, texts, tokenizer, seen)

    def _examples(self, units: Units, path: str) -> list[Example]:
        kept = found = list(units.examples(self._max_turns))
        name = path or self.corpus
        if not found:
            raise UserError(f"{name}: no dialog has two turns, so there is no reply to learn from")
        if self._held_out and (seen := self._seen or self._seen_again(path)):
            kept = [each for each in found if each.source and not seen.holds(each.source)]
            logger.info("%s: %d of %d pairs are not in training", name, len(kept), len(found))
            if not kept:
                raise UserError(
                    f"{name}: all {len(found)} pairs repeat the training data. To keep them, "
                    "set validation_dataset_reader.deduplicate to false"
                )
        if self._shuffle_history:
            shuffle_histories(kept)
        return kept

    def _seen_again(self, path: str) -> SeenText | None:
        """A private archive has no record of the training text, but the corpus itself does."""
        if not self._drops_repeats:
            return None
        if train := self._training_dialogs(path):
            return SeenText.from_dialogs(train, near=self._near_duplicates)
        raise UserError(
            f"{path} is not the training data, and this archive keeps no record of that. Evaluate "
            "on the corpus as a whole, or set validation_dataset_reader.deduplicate to false"
        )

    def text_to_instance(
        self,
        context: Sequence[str],
        speakers: Sequence[str] | None = None,
        conditions: Conditions = NO_CONDITIONS,
    ) -> Instance:
        """A context to reply to. Two speakers alternate, unless `speakers` names each turn's."""
        dialog, conditions = open_dialog(context, speakers, conditions, self.options.reply_as)
        units = Units([dialog], self.tokenization, self._manifest.placeholders)
        return Instance({"examples": units.open_example(self._max_turns, conditions)})


def _checked(tokenization: dict[str, str]) -> tuple[str, str | None]:
    kind = tokenization.get("type", "words")
    if kind not in ("words", "pieces"):
        raise UserError(f"tokenization.type must be words or pieces, not {kind!r}")
    if unknown := tokenization.keys() - {"type", "pretrained_file"}:
        raise UserError(f"tokenization has no key {min(unknown)!r}")
    return kind, tokenization.get("pretrained_file")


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
