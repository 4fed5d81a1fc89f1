"""Reads a back-off language model in the ARPA format that KenLM and SRILM write."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dialog_latent.errors import UserError
from dialog_latent.scoring.lines import numbered_lines
from dialog_latent.scoring.ngrams.table import END, RESERVED, START, UNKNOWN, NgramTable

_IMPOSSIBLE = -99.0
"""How toolkits write a probability of zero."""


class _Entry(NamedTuple):
    line: int
    words: list[str]
    log_prob: float
    backoff: float


def read_arpa(path: str | Path) -> tuple[list[str], list[NgramTable]]:
    sections = _read_sections(path)
    _respell(sections)
    _add_reserved(path, sections[0])
    words = [*RESERVED, *sorted({entry.words[0] for entry in sections[0]} - set(RESERVED))]
    index = {word: i for i, word in enumerate(words)}

    tables: list[NgramTable] = []
    for n, entries in enumerate(sections, start=1):
        ids = np.array([index.get(w, -1) for entry in entries for w in entry.words], np.int64)
        ids = ids.reshape(-1, n)
        keys = ids[:, 0]
        for table, word in zip(tables, ids.T[1:], strict=True):
            keys = table.find(keys) * len(words) + word
        for row in np.flatnonzero((keys < 0) | (ids < 0).any(axis=1))[:1]:
            raise UserError(
                f"{path}, line {entries[row].line}: the lower orders lack this n-gram's history "
                "or one of its words"
            )
        keys, rows = np.unique(keys, return_index=True)
        numbers = np.array([entry[2:] for entry in entries], np.float32).reshape(-1, 2)[rows]
        tables.append(NgramTable(keys, numbers[:, 0].copy(), numbers[:, 1].copy()))
    return words, tables


def _respell(sections: list[list[_Entry]]) -> None:
    """Toolkits also write <UNK>, [unk] or <S>, and those for speech write all words in capitals."""
    listed = {entry.words[0] for entry in sections[0]}
    spellings = {}
    if " ".join(word for word in listed if not word.startswith(("<", "["))).isupper():
        spellings = {word: word.lower() for word in listed if word.lower() not in RESERVED}
    for reserved in set(RESERVED) - listed:
        forms = (reserved, f"[{reserved[1:-1]}]")
        if found := sorted(word for word in listed if word.lower() in forms):
            spellings[found[0]] = reserved
    for entries in sections if spellings else ():
        for entry in entries:
            entry.words[:] = [spellings.get(word, word) for word in entry.words]


def _add_reserved(path: str | Path, unigrams: list[_Entry]) -> None:
    """A model of a closed vocabulary gives an unknown word the chance of its rarest word."""
    possible = {each.words[0]: each.log_prob for each in unigrams if each.log_prob > _IMPOSSIBLE}
    if RESERVED[END] not in possible:
        raise UserError(f"{path}: lists no </s>; train the model with sentence boundaries")
    if RESERVED[UNKNOWN] not in possible:
        unigrams.insert(0, _Entry(0, [RESERVED[UNKNOWN]], min(possible.values()), 0))
    unigrams.append(_Entry(0, [RESERVED[START]], _IMPOSSIBLE, 0))  # The first of a word counts.


def _read_sections(path: str | Path) -> list[list[_Entry]]:
    sections: list[list[_Entry]] = []
    for number, line in numbered_lines(path):
        if line == f"\\{len(sections) + 1}-grams:":
            sections.append([])
        elif sections and line == "\\end\\":
            return sections
        elif sections:
            sections[-1].append(_read_entry(path, number, line, len(sections)))
    cause = "it stops before \\end\\" if sections else "it has no \\1-grams: section"
    raise UserError(f"{path}: not a complete ARPA file: {cause}")


def _read_entry(path: str | Path, number: int, line: str, n: int) -> _Entry:
    fields = re.split(r"[ \t]+", line)
    try:
        log_prob, backoff = map(float, [fields[0], *(fields[n + 1 :] or ["0"])])
    except ValueError:
        log_prob = backoff = math.nan
    if len(fields) <= n or math.isnan(log_prob + backoff):
        raise UserError(
            f"{path}, line {number}: expected a log probability, {n} word(s) and an optional "
            "back-off weight"
        )
    return _Entry(number, fields[1 : n + 1], log_prob, backoff)
