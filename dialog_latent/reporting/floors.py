"""The floors of a table, and which of them a score loses to."""

from collections.abc import Sequence

from dialog_latent.reporting.system import System
from dialog_latent.scoring import registry
from dialog_latent.scoring.floors import LABELS

SHUFFLED = "shuffled"

Floors = dict[str, dict[str, float]]
"""Each floor's scores, by its label."""


def shared_floors(systems: Sequence[System]) -> Floors:
    """Those that depend on no system. Random training replies go before random references."""
    floors: Floors = {}
    for system in reversed(systems):
        for name, values in system.floors.items():
            floors[name] = floors.get(name, {}) | values
    floors.pop(SHUFFLED, None)
    if "random_training" in floors:
        floors.pop("random_reference", None)
    order = dict.fromkeys([*LABELS, *floors])
    return {LABELS.get(name, name): floors[name] for name in order if name in floors}


def lost_to(system: System, key: str, shared: Floors) -> dict[str, float]:
    """The floors whose score, as rounded for the table, is better than the system's."""
    column = registry.column(key)
    floors = {**shared, LABELS[SHUFFLED]: system.floors.get(SHUFFLED, {})}
    own = round(system.metrics[key], column.digits)
    return {
        label: values[key]
        for label, values in floors.items()
        if key in values and column.better * (round(values[key], column.digits) - own) > 0
    }


def describe(floors: dict[str, float], key: str) -> str:
    show = registry.column(key).format
    return "; ".join(f"{label} ({show(value)})" for label, value in floors.items())
