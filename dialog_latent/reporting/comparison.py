"""Runs side by side, ranked only against runs that were scored alike on the same data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dialog_latent.reporting import published
from dialog_latent.reporting.columns import FIT_ON_A4, overview_keys, usual_keys
from dialog_latent.reporting.results_table import published_table, results_table
from dialog_latent.reporting.run import Run
from dialog_latent.reporting.significance import Tests
from dialog_latent.reporting.system import System, systems_of
from dialog_latent.reporting.table import Table
from dialog_latent.reporting.tests_table import tests_table
from dialog_latent.reporting.training_table import training_table, with_training_time
from dialog_latent.reporting.verdict import ranked, verdict


class Comparison(NamedTuple):
    title: str
    """Empty if it is the only one."""
    systems: list[System]
    """The leader first, if there is one."""
    verdict: str
    corpus: str | None
    """Whose published rows belong in this table."""


@dataclass
class Report:
    """What is compared and shown, whatever the format."""

    runs: Sequence[Run]
    keys: Sequence[str] | None = None
    corpus: str | None = None
    """Adds the paper's rows for this corpus."""
    all_intervals: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        self.tests = Tests(self.seed)
        groups = _comparable_groups(self.runs)
        self.comparisons = []
        for index, group in enumerate(groups):
            systems = ranked(systems_of(group))
            title = _title(index + 1, group, groups[0]) if len(groups) > 1 else ""
            is_the_papers = published.TEST_SETS.get(self.corpus or "") == group[0].record.test_set
            corpus = self.corpus if is_the_papers else None
            self.comparisons.append(
                Comparison(title, systems, verdict(systems, self.tests), corpus)
            )

    def overview(self, comparison: Comparison) -> Table:
        """A few scores, and the time that they took."""
        systems = comparison.systems
        keys = (self.keys or overview_keys(systems))[:FIT_ON_A4]
        table = results_table(systems, keys, all_intervals=self.all_intervals)
        return with_training_time(table, systems)

    def tables(self, comparison: Comparison) -> list[Table]:
        """The scores, the tests against the first system, and how each was trained."""
        systems = comparison.systems
        keys = self.keys or usual_keys(systems)
        tables = [
            results_table(systems, keys, comparison.corpus, self.all_intervals),
            tests_table(systems, systems[0], self.tests),
            training_table(systems),
        ]
        return [table for table in tables if table]

    @property
    def published_apart(self) -> list[Table]:
        """The paper's rows, if they belong under none of the runs."""
        if not self.corpus or any(comparison.corpus for comparison in self.comparisons):
            return []
        return [published_table(self.corpus)]


def _comparable_groups(runs: Sequence[Run]) -> list[list[Run]]:
    groups: list[list[Run]] = []
    for run in runs:
        for group in groups:
            if not any(map(run.differences, group)):
                group.append(run)
                break
        else:
            groups.append([run])
    return groups


def _title(number: int, group: Sequence[Run], first: Sequence[Run]) -> str:
    if number == 1:
        return "Part 1"
    names = {name: None for ours in group for theirs in first for name in ours.differences(theirs)}
    if "cleaning" in names:  # These are computed from cleaned text, so they differ with it.
        names.pop("ppl", None)
        if "contexts" not in names:
            names.pop("data", None)
    return f"Part {number}: differs from part 1 in {', '.join(names)}"
