"""The split that each file's name gives."""

import re
from collections.abc import Sequence

from dialog_latent.corpora.files import File
from dialog_latent.errors import UserError

SPLITS = ("train", "validation", "test")
_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_PLAIN_WORDS = {
    *("set", "data", "split", "part", "copy", "dialogs", "dialogues"),
    *("txt", "csv", "tsv", "json", "jsonl", "ndjson", "parquet", "xlsx", "zip", "gz"),
}
_TITLE = re.compile(r" |(?:^|[\W_])[Ww]ith[\W_]|(?:^|[\W_])(?:Val|Dev)(?![a-z])")
"""As in "Chat with Val" or "Driving test", where a split's word means something else."""


def assign(name: str, files: Sequence[File]) -> tuple[dict[str, list[File]], list[str]]:
    """Each split's files, and the names of those left out."""
    series: dict[tuple[str, ...], set[str | None]] = {}
    for part in {part for file in files for part in file.relative.parts}:
        split, others = _read(part)
        if split or others:
            series.setdefault(others, set()).add(split)
    groups: dict[str | None, list[File]] = {}
    for file in files:
        groups.setdefault(_split_of(file, series), []).append(file)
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


def _split_of(file: File, series: dict[tuple[str, ...], set[str | None]]) -> str | None:
    """The split that the file's name gives, or else that of the nearest folder or archive.

    A title gives one only in a series, such as "Our chats" with "Our chats test".
    """
    for part in reversed(file.relative.parts):
        split, others = _read(part)
        if split == "several":
            return None
        is_title = _TITLE.search(part) and (others or re.match("Val|Dev", part))
        if split and (not is_title or len(series[others]) > 1):
            return split
    return "swda" if file.relative.name.endswith(".utt.csv") else None


def _read(part: str) -> tuple[str | None, tuple[str, ...]]:
    """The split that a name mentions, and its other words."""
    words = re.findall(r"[a-z]+", part.lower())
    splits = {_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS}
    others = tuple(word for word in words if word not in _SPLIT_WORDS and word not in _PLAIN_WORDS)
    return "several" if len(splits) > 1 else next(iter(splits), None), others
