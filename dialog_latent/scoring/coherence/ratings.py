"""A rated file: JSON Lines with a `context`, a `response` and people's `score` for it."""

import sys
from pathlib import Path
from typing import Any, NamedTuple

from dialog_latent.errors import UserError
from dialog_latent.scoring.replies_file import read_lines


class Rated(NamedTuple):
    context: tuple[str, ...]
    response: str
    references: tuple[str, ...]
    score: float


def read_ratings(path: str | Path) -> list[Rated]:
    rated = []
    for number, line in read_lines(path):
        try:
            rated.append(_rated(line))
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}") from error
    if len({each.score for each in rated}) < 2:
        raise UserError(f"{path}: needs at least two replies with different scores")
    return rated


def _rated(line: dict[str, Any]) -> Rated:
    context, response, score = _texts(line.get("context")), line.get("response"), line.get("score")
    if not context or not isinstance(response, str):
        raise UserError('needs a "context", and a "response" that is a string')
    if type(score) not in (int, float) or not abs(line["score"]) <= sys.float_info.max:
        raise UserError('needs a "score" that is a finite number')
    references = _texts(line.get("references") or line.get("reference"))
    return Rated(context, response, references, float(line["score"]))


def _texts(value: Any) -> tuple[str, ...]:
    texts = [value] if isinstance(value, str) else value or []
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise UserError("a context or a reference must be a string or a list of strings")
    return tuple(filter(str.strip, texts))
