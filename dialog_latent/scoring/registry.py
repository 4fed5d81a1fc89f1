"""Every metric by name: the built-in ones, and any that a user's package has registered."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from dialog_latent.errors import UserError
from dialog_latent.scoring import metrics as built_in
from dialog_latent.scoring.metric import Column, ReplyMetric

_Class = TypeVar("_Class", bound=type[ReplyMetric])
_METRICS: dict[str, type[ReplyMetric]] = {}


def register(name: str) -> Callable[[_Class], _Class]:
    def add(metric: _Class) -> _Class:
        if not metric.__module__.startswith(built_in.__name__):
            _import_built_in()
        taken = {each for known, other in _METRICS.items() for each in (known, *other.columns)}
        if clashes := taken & {name, *metric.columns}:
            raise UserError(f"{metric.__name__}: another metric has the name {min(clashes)!r}")
        _METRICS[name] = metric
        return metric

    return add


def metrics() -> dict[str, type[ReplyMetric]]:
    """The built-in ones first, in an order that does not depend on what was imported when."""
    _import_built_in()

    def place(name: str) -> tuple[bool, str]:
        module = _METRICS[name].__module__
        return not module.startswith(built_in.__name__), module

    return {name: _METRICS[name] for name in sorted(_METRICS, key=place)}


def columns() -> dict[str, Column]:
    return {
        key: each._replace(group=each.group or metric.group, heading=each.heading or each.title)
        for metric in metrics().values()
        for key, each in metric.columns.items()
    }


def column(key: str) -> Column:
    """A record may hold a key whose package is not loaded. Such a column is not ranked."""
    unknown = Column(key, "A metric of another package.", 0, heading=key, group=ReplyMetric.group)
    return columns().get(key, unknown)


def find(name: str) -> tuple[str, list[str]]:
    """The metric that a metric's name or a key stands for, and the keys that it asks for."""
    known = metrics()
    if name in known:
        return name, list(known[name].columns)
    for owner, metric in known.items():
        if name in metric.columns:
            return owner, [name]
    choices = ", ".join(dict.fromkeys([*known, *columns()]))
    raise UserError(f"unknown metric {name!r}: choose from {choices}")


@cache
def _import_built_in() -> None:
    for module in pkgutil.iter_modules(built_in.__path__):
        importlib.import_module(f"{built_in.__name__}.{module.name}")
