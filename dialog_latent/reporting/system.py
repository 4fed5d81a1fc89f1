"""One row of a table: a run, or several that differ only in their training seed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev

from dialog_latent.reporting.record import Record
from dialog_latent.reporting.run import Run


@dataclass(eq=False)
class System:
    name: str
    runs: list[Run]

    @property
    def records(self) -> list[Record]:
        return [run.record for run in self.runs]

    @property
    def label(self) -> str:
        seeds = f" ({len(self.runs)} seeds)" if len(self.runs) > 1 else ""
        return self.name + seeds + (" †" if any(r.stopped_early for r in self.records) else "")

    @cached_property
    def metrics(self) -> dict[str, float]:
        """Means over seeds."""
        return _means([record.metrics for record in self.records])

    @cached_property
    def floors(self) -> dict[str, dict[str, float]]:
        floors = [record.floors for record in self.records]
        return {name: _means([each[name] for each in floors]) for name in _shared(floors)}

    @property
    def missing(self) -> dict[str, str]:
        return {key: why for record in self.records for key, why in record.missing.items()}

    def deviation(self, key: str) -> float | None:
        """The sample standard deviation over seeds."""
        values = [record.metrics[key] for record in self.records]
        return stdev(values) if len(values) > 1 else None

    def margin(self, key: str) -> float | None:
        """Half the width of a run's 95% interval over contexts."""
        intervals = [record.intervals[key] for record in self.records if key in record.intervals]
        return fmean((high - low) / 2 for low, high in intervals) if intervals else None


def systems_of(runs: Iterable[Run]) -> list[System]:
    systems: dict[str | int, System] = {}
    for index, run in enumerate(runs):
        name = run.record.system
        systems.setdefault(name or index, System(name or run.record.name, [])).runs.append(run)
    return list(systems.values())


def _shared(mappings: Sequence[Mapping[str, object]]) -> list[str]:
    return [key for key in mappings[0] if all(key in each for each in mappings)]


def _means(values: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {key: fmean(each[key] for each in values) for key in _shared(values)}
