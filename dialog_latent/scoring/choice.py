"""From the names that a user gives to the metrics that are computed."""

import inspect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from dialog_latent.errors import UserError
from dialog_latent.scoring import registry
from dialog_latent.scoring.metric import ReplyMetric, Sample

DEFAULTS = "default"
"""Among the names, this stands for the metrics that are computed when none is named."""

Name = str | Mapping[str, Any]
"""A metric's name, one of its keys, or `{"type": name}` with its constructor's arguments."""


class Chosen(NamedTuple):
    name: str
    metric: ReplyMetric
    keys: list[str]
    sample: Sample | None
    """The part of a system's replies that it looks at, if not all."""


def choose(names: Sequence[Name], settings: Mapping[str, Any]) -> list[Chosen]:
    named: dict[str, set[str]] = defaultdict(set)
    arguments: dict[str, dict[str, Any]] = defaultdict(dict)
    for entry in names:
        if entry != DEFAULTS:
            own = dict(entry) if isinstance(entry, Mapping) else {"type": entry}
            name, keys = registry.find(str(own.pop("type", "")))
            named[name].update(keys)
            arguments[name].update(own)

    chosen = []
    for name, kind in registry.metrics().items():
        usual = DEFAULTS in names and bool(kind.by_default or settings.get(kind.added_by))
        if keys := [key for key in kind.columns if usual or key in named[name]]:
            metric = _build(name, kind, settings, arguments[name])
            chosen.append(Chosen(name, metric, keys, None if named[name] else kind.default_sample))
    return chosen


def takes(kind: type[ReplyMetric], setting: str) -> bool:
    return setting in inspect.signature(kind).parameters


def _build(
    name: str, kind: type[ReplyMetric], settings: Mapping[str, Any], own: Mapping[str, Any]
) -> ReplyMetric:
    arguments = {key: value for key, value in settings.items() if takes(kind, key)} | dict(own)
    try:
        inspect.signature(kind).bind(**arguments)
    except TypeError as error:
        raise UserError(f"the metric {name!r} cannot be set up: {error}") from error
    return kind(**arguments)
