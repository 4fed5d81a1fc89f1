"""The dialogs that a file, folder or archive holds, under the splits that its file names give."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dialog_latent.corpora.dialog import Dialog, pairs
from dialog_latent.corpora.files import File, Loader
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.detect import read_file
from dialog_latent.corpora.options import ReadOptions
from dialog_latent.corpora.overlap import transcriptions
from dialog_latent.errors import UserError

SPLITS = ("train", "validation", "test")
_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


class Source(NamedTuple):
    name: str
    corpus: str
    """`dailydialog` or `switchboard` if every file has that corpus's own layout, else `custom`."""
    splits: dict[str, tuple[Dialog, ...]]
    """In file order. Files that name no split are under `train`."""
    notes: tuple[str, ...]


_parsed: dict[bytes, Source] = {}
"""The last few sources, by a digest of their files' names and contents."""


def read_source(paths: Sequence[Path], options: ReadOptions) -> Source:
    loader = Loader()
    files = [file for path in paths for file in loader.load(path)]
    name = ", ".join(map(str, paths))
    digest = hashlib.sha256(
        repr((name, options, loader.skipped, [file.name for file in files])).encode()
    )
    for file in files:
        digest.update(hashlib.sha256(file.data).digest())
    key = digest.digest()
    if key not in _parsed:
        source = _parse(name, list(loader.unpack(files)), loader.skipped)
        if len(_parsed) == 3:
            del _parsed[next(iter(_parsed))]
        _parsed[key] = source
    return _parsed[key]


def _parse(name: str, files: list[File], skipped: list[str]) -> Source:
    if not files:
        raise UserError(f"{name}: holds no .txt, .csv, .tsv, .json, .jsonl or .parquet file")
    by_split, unnamed = _assign(name, files)
    left_out = {"not a known kind of file": skipped, "the name gives no split": unnamed}
    splits, notes = {}, []
    corpora: set[str] = set()
    for split, members in by_split.items():
        read, copies = _without_copies([read_file(file) for file in members])
        left_out[f"a copy of other {split} data"] = copies
        splits[split] = tuple(dialog for file in read for dialog in file.dialogs)
        details = _describe(read)
        if next(pairs(splits[split]), None) is None:
            found = "only single turns" if splits[split] else "no dialogs"
            why = f" ({'; '.join(details)})" if details else ""
            raise UserError(f"{_some([file.name for file in members])}: holds {found}{why}")
        corpora.update(file.corpus for file in read if file.dialogs)
        label = _some([str(file.relative) for file in members])
        label = f"{split}: {label}" if len(by_split) > 1 else label
        notes.append(f"{label}: {'; '.join(details)}")
    if "switchboard" in corpora and "train" in splits and len(splits) > 1:
        splits["train"], dropped = _without_held_out(name, splits)
        notes.append(f"training conversations dropped, being in validation or test: {dropped:,}")
    notes += [f"left out ({why}): {_some(names)}" for why, names in left_out.items() if names]
    return Source(name, corpora.pop() if len(corpora) == 1 else "custom", splits, tuple(notes))


def _assign(name: str, files: list[File]) -> tuple[dict[str, list[File]], list[str]]:
    """Each split's files, and the names of those left out."""
    groups: dict[str | None, list[File]] = {}
    for file in files:
        groups.setdefault(_split_of(file), []).append(file)
    unnamed, swda = groups.pop(None, []), groups.pop("swda", [])
    if "train" in groups:
        if len(unnamed) > sum(map(len, groups.values())):
            raise UserError(
                f"{name}: {groups['train'][0].relative} is named as training data, but most files "
                "name no split; rename it, or put the files in train, validation and test folders"
            )
        unnamed += swda
    elif swda:
        groups["train"] = swda
    elif unnamed:
        groups["train"], unnamed = unnamed, []
    by_split = {split: groups[split] for split in SPLITS if split in groups}
    return by_split, [str(file.relative) for file in unnamed]


def _split_of(file: File) -> str | None:
    """The split that the file's name gives, or else that of the nearest folder or archive."""
    for part in reversed(file.relative.parts):
        words = re.findall(r"[a-z]+", part.lower())
        if splits := {_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS}:
            return splits.pop() if len(splits) == 1 else None
    return "swda" if file.relative.name.endswith(".utt.csv") else None


def _without_copies(files: list[Collector]) -> tuple[list[Collector], list[str]]:
    """An archive often lies beside its unpacked contents."""
    originals: dict[tuple[Dialog, ...], Collector] = {}
    copies = [f.name for f in files if originals.setdefault(tuple(f.dialogs), f) is not f]
    return list(originals.values()), copies


def _without_held_out(
    name: str, splits: dict[str, tuple[Dialog, ...]]
) -> tuple[tuple[Dialog, ...], int]:
    train = splits["train"]
    shares = transcriptions.shares(train, splits.get("validation", ()) + splits.get("test", ()))
    kept = tuple(
        d
        for d, share in zip(train, shares, strict=True)
        if share < transcriptions.SAME_CONVERSATION
    )
    if not kept:
        raise UserError(f"{name}: every training conversation is also in validation or test")
    return kept, len(train) - len(kept)


def _describe(files: list[Collector]) -> list[str]:
    layouts = dict.fromkeys(file.layout for file in files if file.dialogs)
    counts = sum((file.counts for file in files), Counter[str]())
    return [*layouts, *(f"{what}: {count:,}" for what, count in counts.items())]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1:,} more files"
