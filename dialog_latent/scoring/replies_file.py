"""A replies file: JSON Lines with `context`, `references` and `responses`."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dialog_latent.errors import UserError
from dialog_latent.files import atomic
from dialog_latent.scoring.exchange import CONDITIONS, Exchange
from dialog_latent.scoring.lines import numbered_lines
from dialog_latent.text.cleaning import get_cleaning

SHAPE = 'each line must be one JSON object with "responses", and "context" and "references"'
_TEXTS = ("context", "references", "responses")
_LIKE = {
    "context": re.compile(r"(?i)\s*(context|history|query|prompt|source|src|input|dialog)s?\s*"),
    "references": re.compile(r"(?i)\s*(ref|reference|target|tgt|gold|ground.?truth)s?\s*"),
}


class RepliesFile(NamedTuple):
    exchanges: list[Exchange]
    settings: dict[str, Any]
    """How the replies were made, if the lines say. A setting that varies is "mixed"."""
    latents: list[np.ndarray]
    """For the lines that have them: the reference's code, then each reply's, as rows."""


def read_replies(path: str | Path) -> RepliesFile:
    result = RepliesFile([], {}, [])
    for number, line in read_lines(path):
        try:
            _add(result, line)
        except (ValueError, RecursionError) as error:
            raise UserError(f"{path}, line {number}: {error}") from error
    if not result.exchanges:
        raise UserError(f"{path}: the file is empty; {SHAPE}")
    return result


def read_lines(path: str | Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, text in numbered_lines(path):
        try:
            line = json.loads(text)
        except (ValueError, RecursionError) as error:
            cause = f" ({str(error).replace('line 1 ', ''):.80})"
            advice = SHAPE if text[0] in "{[" else f"{SHAPE}. Plain text needs score --responses"
            raise UserError(f"{path}, line {number}: not valid JSON{cause}; {advice}") from error
        if not isinstance(line, dict):
            raise UserError(f"{path}, line {number}: {SHAPE}")
        yield number, line


def write_scored(
    path: Path, lines: Iterable[dict[str, Any]], scores: Mapping[str, Sequence[Any]]
) -> None:
    """Each line again, with its own item of each key's list under "scores"."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as partial, partial.open("w", encoding="utf-8") as file:
        for index, line in enumerate(lines):
            earlier = line.get("scores") or {}
            kept = earlier if isinstance(earlier, dict) else {"given": earlier}
            own = {key: values[index] for key, values in scores.items()}
            print(json.dumps({**line, "scores": kept | own}), file=file)


def _add(result: RepliesFile, line: dict[str, Any]) -> None:
    context, references, responses = (_texts(line, name) for name in _TEXTS)
    references = list(filter(str.strip, references))
    conditions = {name: line[name] for name in CONDITIONS if line.get(name) is not None}
    result.exchanges.append(Exchange(context, references, responses, conditions))
    if line.get("settings") is not None:
        _merge_settings(result.settings, line["settings"])
    if line.get("latents") is not None:
        result.latents.append(_latents(line["latents"]))
        if result.latents[-1].shape[1] != result.latents[0].shape[1]:
            raise UserError('"latents" differ in size from those of earlier lines')


def _texts(line: dict[str, Any], name: str) -> list[str]:
    if line.get(name) is None and name != "responses":
        # A misspelt key must not pass for a file that has no contexts or references.
        others = [key for key in line if key not in (*_TEXTS, *CONDITIONS)]
        for key in filter(_LIKE[name].fullmatch, others):
            raise UserError(f'no "{name}", but {json.dumps(key)}; rename that key if it is meant')
        return []
    if name not in line:
        raise UserError(f'no "{name}" among the keys {json.dumps(list(line))[:80]}')
    texts = [line[name]] if isinstance(line[name], str) else line[name]
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        found = json.dumps(line[name])[:40]
        raise UserError(f'"{name}" must be a string or a list of strings, not {found}')
    try:
        "".join(texts).encode()
    except UnicodeEncodeError as error:
        raise UserError(f'"{name}" holds half of a \\u surrogate pair') from error
    return texts


def _merge_settings(settings: dict[str, Any], new: Any) -> None:
    if not isinstance(new, dict):
        raise UserError('"settings" must be an object')
    for name, value in new.items():
        if settings.setdefault(name, value) != value:
            if name == "cleaning":
                raise UserError(f"cleaning is {value!r}, but {settings[name]!r} on earlier lines")
            settings[name] = "mixed"
    if new.get("cleaning") is not None:
        get_cleaning(str(new["cleaning"]))


def _latents(value: Any) -> np.ndarray:
    try:
        codes = np.array([value["reference"], *value["responses"]], float)
    except (TypeError, KeyError, ValueError, OverflowError):
        codes = np.empty(0)
    if codes.ndim != 2 or not codes.size or not np.isfinite(codes).all():
        raise UserError('"latents" needs a "reference" vector and "responses" vectors of its size')
    return codes
