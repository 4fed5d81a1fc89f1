"""A run's results without its text: small enough to commit, and all that a table needs."""

import json
import math
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

from dialog_latent.errors import UserError
from dialog_latent.files import atomic, read_json
from dialog_latent.scoring.signature import parse

FORMAT = "dialog_latent record 1"
MAX_LENGTH = 40
"""The last bin of a histogram of lengths also holds everything longer."""


@dataclass
class Record:
    name: str
    signature: str
    metrics: dict[str, float]
    intervals: dict[str, list[float]] = field(default_factory=dict)
    floors: dict[str, dict[str, float]] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    reference_length: float | None = None
    lengths: dict[str, list[int]] = field(default_factory=dict)
    """How many "replies" and "references" have each number of tokens."""
    curves: dict[str, list[list[float]]] = field(default_factory=dict)
    """[epoch, value] points, by AllenNLP's `training_*` and `validation_*` keys."""
    training_seconds: float | None = None
    """Of the model itself, or of its second stage."""
    stage_one_seconds: float | None = None
    """0 for a model of one stage, and None if it is not known."""
    hardware: str | None = None
    stopped_early: bool = False
    """Training was stopped before it converged."""
    system: str | None = None
    """Runs that name one system differ only in their training seed, and share a row."""

    @property
    def test_set(self) -> tuple[str, str]:
        """The signature's `cleaning`, and its `data`, which is a digest under that cleaning."""
        signed = parse(self.signature)
        return signed.get("cleaning", ""), signed.get("data", "")

    def save(self, path: Path) -> None:
        content = asdict(self)
        # What follows a colon in a reason is a library's message, which may hold local paths.
        content["missing"] = {key: why.split(": ")[0] for key, why in self.missing.items()}
        lines = [
            f" {json.dumps(name)}: {json.dumps(value, separators=(',', ':'))}"
            for name, value in {"format": FORMAT, **content}.items()
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(path) as partial:
            partial.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Record":
        hint = "a replies file's name ends in .jsonl"
        try:
            content = read_object(path)
        except UserError as error:
            raise UserError(f"{error}; {hint}") from error
        if content.get("format") != FORMAT:
            raise UserError(f"{path}: not a record from `score --record`; {hint}")
        types = {each.name: each.type for each in fields(cls)}
        for name in [*("name", "signature", "metrics"), *content.keys() & types]:
            if not _is(content.get(name), types[name]):
                raise UserError(f'{path}: "{name}" is missing or malformed')
        record = cls(**{name: content[name] for name in content.keys() & types})
        points = [point for curve in record.curves.values() for point in curve]
        if any(len(pair) != 2 for pair in [*record.intervals.values(), *points]):
            raise UserError(f"{path}: intervals and the points of curves must be pairs of numbers")
        record.curves = measured(record.curves)
        return record


def read_object(path: Path) -> dict[str, Any]:
    content = read_json(path)
    if not isinstance(content, dict):
        raise UserError(f"{path}: expected one JSON object")
    return content


def measured(curves: dict[str, list[list[float]]]) -> dict[str, list[list[float]]]:
    """Without the losses that are 0 throughout: AllenNLP writes that for a model that has none."""
    return {
        key: points
        for key, points in curves.items()
        if not key.endswith("_loss") or any(value for _, value in points)
    }


def _is(value: Any, kind: Any) -> bool:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return any(_is(value, argument) for argument in arguments)
    if origin in (list, dict):
        items = value.values() if isinstance(value, dict) else value
        return isinstance(value, origin) and all(_is(item, arguments[-1]) for item in items)
    if kind is float:
        return isinstance(value, int | float) and math.isfinite(value)
    return isinstance(value, kind)
