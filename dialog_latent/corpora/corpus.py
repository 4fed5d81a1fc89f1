"""A corpus's name and path to its train, validation and test dialogs."""

from pathlib import Path
from typing import NamedTuple

from dialog_latent.corpora.dialog import Dialog
from dialog_latent.corpora.download import DOWNLOADS, fetch
from dialog_latent.corpora.naming import SPLITS
from dialog_latent.corpora.options import DEFAULTS, ReadOptions
from dialog_latent.corpora.source import Source, read_source
from dialog_latent.corpora.splitting import split_off
from dialog_latent.errors import UserError

CORPORA = ("sample", "dailydialog", "switchboard", "custom")
SEED = 13
_SAMPLE = Path(__file__).parent / "sample"


class Corpus(NamedTuple):
    splits: dict[str, list[Dialog]]
    notes: list[str]
    """What was understood, and counts of everything dropped."""


def load_corpus(
    corpus: str, path: str | None = None, seed: int = SEED, options: ReadOptions = DEFAULTS
) -> Corpus:
    """The corpus as training sees it. Without a path, it is the bundled or downloaded one."""
    return complete(find_source(corpus, path, options), seed)


def read_split(
    corpus: str, path: str | None, split: str | None, options: ReadOptions = DEFAULTS
) -> list[Dialog]:
    """One split. None means all of a source that has only one, and otherwise `test`."""
    source = find_source(corpus, path, options)
    if split is None and len(source.splits) == 1:
        return list(*source.splits.values())
    splits = complete(source).splits
    split = split or "test"
    if split not in splits:
        raise UserError(f"{source.name}: has no {split} split, only {' and '.join(splits)}")
    return splits[split]


def detect_corpus(path: str, options: ReadOptions = DEFAULTS) -> str:
    """`dailydialog` or `switchboard` for the files of those releases, and otherwise `custom`."""
    return find_source("custom", path, options).corpus


def find_source(corpus: str, path: str | None, options: ReadOptions = DEFAULTS) -> Source:
    """The dialogs as the files hold them. With a path, their content decides the layout."""
    if corpus not in CORPORA:
        raise UserError(f"unknown corpus {corpus!r}: choose from {', '.join(CORPORA)}")
    if path:
        return read_source([Path(path).expanduser()], options)
    if corpus == "sample":
        return read_source([_SAMPLE / f"{split}.txt" for split in SPLITS], options)
    if corpus in DOWNLOADS:
        return read_source(fetch(corpus), options)
    raise UserError("the custom corpus needs a path: set DIALOG_DATA to your file, folder or zip")


def complete(source: Source, seed: int = SEED) -> Corpus:
    """Takes missing splits from train. A lone split, whatever its name, is all there is to use."""
    splits = {split: list(dialogs) for split, dialogs in source.splits.items()}
    if len(splits) == 1:
        splits = {"train": splits.popitem()[1]}
    notes = list(source.notes)
    missing = [split for split in SPLITS if split not in splits]
    if missing and "train" in splits:
        splits |= split_off(splits["train"], missing, seed, source.name)
        notes.append(f"{' and '.join(missing)} split off by whole dialog, with seed {seed}")
    return Corpus({split: splits[split] for split in SPLITS if split in splits}, notes)
