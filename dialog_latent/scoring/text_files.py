"""Replies, references and contexts as parallel text files, with a line for each context."""

import re
from collections.abc import Sequence
from pathlib import Path

from dialog_latent.errors import UserError
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.lines import numbered_lines
from dialog_latent.scoring.replies_file import RepliesFile

_MARKERS = r"(?i:__eo[ut]__|</?s>|<(?:[bs]os|eo[sut]|pad|sep)>|<\|endoftext\|>|\[(?:sep|cls|pad)\])"
_MARKER = re.compile(rf"{_MARKERS}|(?<!\S)EOS(?!\S)")
_SEPARATOR = re.compile(rf"{_MARKER.pattern}|\t|\|\|\|")
_NOISE = re.compile(r"@@ |\x1b\[[\d;]*m")
"""The joint of two BPE pieces, and a terminal's colour code."""
_STRUCTURED = {".json", ".jsonl", ".csv"}


def read_text_files(
    responses: Sequence[Path], references: Sequence[Path] = (), contexts: Path | None = None
) -> RepliesFile:
    """A blank line is an empty reply, or stands for a reference or context that is not known."""
    files = {path: _lines(path) for path in (*responses, *references, contexts) if path}
    count = _count(files)

    def line(path: Path, index: int) -> str:
        return files[path][index] if index < len(files[path]) else ""

    exchanges = [
        Exchange(
            _parts(line(contexts, index)) if contexts else [],
            [text for path in references for text in _parts(line(path, index))],
            [_reply(path, index + 1, line(path, index)) for path in responses],
        )
        for index in range(count)
    ]
    return RepliesFile(exchanges, {}, [])


def _lines(path: Path) -> list[str]:
    if _STRUCTURED.intersection(suffix.lower() for suffix in path.suffixes):
        raise UserError(f"{path}: expected plain text, with one line for each context")
    lines = [_NOISE.sub("", text) for _, text in numbered_lines(path, blank=True)]
    if len(lines) > 1 and all(re.match(r"\d+\t", text) for text in lines if text) and any(lines):
        raise UserError(f"{path}: every line starts with a number and a tab; remove that column")
    return lines


def _count(files: dict[Path, list[str]]) -> int:
    """The number of contexts. Blank lines after the last text of every file are none."""
    ends = {
        path: max((number for number, text in enumerate(lines, 1) if text), default=0)
        for path, lines in files.items()
    }
    longest = max(ends, key=ends.__getitem__)
    if not ends[longest]:
        raise UserError(f"{longest}: the file is empty")
    for path, lines in files.items():
        if len(lines) < ends[longest]:
            raise UserError(
                f"{longest} has {ends[longest]} lines but {path} has {len(lines)}; each needs one "
                "line for each context, and further replies or references go in further files"
            )
    return ends[longest]


def _parts(line: str) -> list[str]:
    return [part.strip() for part in _SEPARATOR.split(line) if part.strip()]


def _reply(path: Path, number: int, line: str) -> str:
    if "\t" in line or "|||" in line:
        raise UserError(f"{path}, line {number}: has several columns; keep only the reply")
    return " ".join(_MARKER.sub(" ", line).split())
