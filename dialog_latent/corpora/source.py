"""The dialogs that a file, folder or archive holds, under the splits that its file names give."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from dialog_latent.corpora.dialog import Dialog, digest, pairs
from dialog_latent.corpora.files import File, Loader
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.dailydialog import is_label_file
from dialog_latent.corpora.layouts.detect import read_file
from dialog_latent.corpora.layouts.fields import parse_columns
from dialog_latent.corpora.naming import assign
from dialog_latent.corpora.options import ReadOptions
from dialog_latent.corpora.overlap import transcriptions, windows
from dialog_latent.corpora.speakers import check_speaker, reply_as
from dialog_latent.errors import UserError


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
    loader = Loader(options.encoding)
    files = [file for path in paths for file in loader.load(path)]
    name = ", ".join(map(str, paths))
    hashed = hashlib.sha256(
        repr((name, options, loader.skipped, [file.name for file in files])).encode()
    )
    for file in files:
        hashed.update(hashlib.sha256(file.data).digest())
    key = hashed.digest()
    if key not in _parsed:
        source = _parse(name, list(loader.unpack(files)), loader.skipped, options)
        if len(_parsed) == 3:
            del _parsed[next(iter(_parsed))]
        _parsed[key] = source
    return _parsed[key]


def _parse(name: str, files: list[File], skipped: list[str], options: ReadOptions) -> Source:
    columns = parse_columns(options.columns)
    by_name = {file.relative.name: file for file in files}
    files = [file for file in files if not is_label_file(file.relative.name, by_name)]
    if not files:
        raise UserError(f"{name}: holds no .txt, .csv, .tsv, .json, .jsonl, .xlsx or .parquet file")
    by_split, unnamed = assign(name, files)
    left_out = {"not a known kind of file": skipped, "the name gives no split": unnamed}
    splits, notes = {}, []
    corpora: set[str] = set()
    for split, members in by_split.items():
        read, copies = _without_copies([read_file(file, columns, by_name) for file in members])
        left_out[f"a copy of other {split} data"] = copies
        dialogs = [dialog for file in read for dialog in file.dialogs]
        splits[split] = tuple(windows.join(dialogs))
        details = _describe(read)
        if joined := len(dialogs) - len(splits[split]):
            details.append(f"records joined to others of their conversation: {joined:,}")
        if next(pairs(splits[split]), None) is None:
            found = "only single turns" if splits[split] else "no dialogs"
            if any(len(dialog.turns) > 1 or dialog.references for dialog in dialogs):
                found = "only replies of weight 0"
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
    if options.reply_as:
        splits = _as_speaker(name, splits, options.reply_as)
        notes.append(f"only {options.reply_as} replies; consecutive messages are one turn")
    return Source(name, corpora.pop() if len(corpora) == 1 else "custom", splits, tuple(notes))


def _as_speaker(
    name: str, splits: dict[str, tuple[Dialog, ...]], speaker: str
) -> dict[str, tuple[Dialog, ...]]:
    check_speaker(name, chain.from_iterable(splits.values()), speaker)
    marked = {
        split: tuple(reply_as(name, dialog, speaker) for dialog in dialogs)
        for split, dialogs in splits.items()
    }
    for split, dialogs in marked.items():
        if next(pairs(dialogs), None) is None:
            raise UserError(f"{name}: {speaker} never replies to anyone in the {split} data")
    return marked


def _without_copies(files: list[Collector]) -> tuple[list[Collector], list[str]]:
    """An archive often lies beside its unpacked contents."""
    if len(files) == 1:
        return files, []
    originals: dict[str, Collector] = {}
    keys = [digest(file.dialogs) if file.dialogs else file.name for file in files]
    copies = [
        f.name for k, f in zip(keys, files, strict=True) if originals.setdefault(k, f) is not f
    ]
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
    details = [*layouts, *(f"{what}: {count:,}" for what, count in counts.items())]
    dialogs = [dialog for file in files for dialog in file.dialogs]
    labels = {turn.labels for dialog in dialogs for turn in dialog.turns + dialog.references}
    labels.update(dialog.labels for dialog in dialogs)
    listed = {
        "labels": sorted({name for each in labels for name, _ in each}),
        "columns not used": list(dict.fromkeys(name for file in files for name in file.unused)),
    }
    return details + [f"{what}: {', '.join(names):.300}" for what, names in listed.items() if names]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1:,} more files"
