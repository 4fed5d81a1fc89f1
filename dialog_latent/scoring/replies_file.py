"""Reads a replies file: JSON Lines with `context`, `references` and `responses`."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dialog_latent.errors import UserError
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.lines import numbered_lines
from dialog_latent.text.cleaning import get_cleaning

SHAPE = 'each line must be one JSON object with "context", "references" and "responses"'


class RepliesFile(NamedTuple):
    exchanges: list[Exchange]
    settings: dict[str, Any]
    """How the replies were made, if the lines say. A setting that varies is "mixed"."""
    latents: list[np.ndarray]
    """For the lines that have them: the reference's code, then each reply's, as rows."""


def read_replies(path: str | Path) -> RepliesFile:
    result = RepliesFile([], {}, [])
    for number, line in numbered_lines(path):
        try:
            _add(result, json.loads(line))
        except json.JSONDecodeError as error:
            cause = f"not valid JSON ({error.msg}: column {error.colno}); {SHAPE}"
            raise UserError(f"{path}, line {number}: {cause}") from error
        except (ValueError, RecursionError) as error:
            raise UserError(f"{path}, line {number}: {error}") from error
    if not result.exchanges:
        raise UserError(f"{path}: the file is empty; {SHAPE}")
    return result


def _add(result: RepliesFile, line: Any) -> None:
    if not isinstance(line, dict):
        raise UserError(SHAPE)
    result.exchanges.append(Exchange(*(_texts(line, name) for name in Exchange._fields)))
    if line.get("settings") is not None:
        _merge_settings(result.settings, line["settings"])
    if line.get("latents") is not None:
        result.latents.append(_latents(line["latents"]))
        if result.latents[-1].shape[1] != result.latents[0].shape[1]:
            raise UserError('"latents" differ in size from those of earlier lines')


def _texts(line: dict[str, Any], name: str) -> list[str]:
    if name not in line:
        raise UserError(f'no "{name}" among the keys {json.dumps(list(line))[:80]}')
    texts = [line[name]] if isinstance(line[name], str) else line[name]
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        found = json.dumps(line[name])[:40]
        raise UserError(f'"{name}" must be a string or a list of strings, not {found}')
    if not texts and name != "responses":
        raise UserError(f'"{name}" is empty')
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
