"""The table of tests: every other system against one."""

from collections.abc import Sequence

from dialog_latent.reporting.columns import TESTED
from dialog_latent.reporting.significance import LEVEL, Tests, method, p_text
from dialog_latent.reporting.system import System
from dialog_latent.reporting.table import NOT_MEASURED, Cell, Table
from dialog_latent.scoring import registry
from dialog_latent.scoring.statistics.bootstrap import Difference


def tests_table(systems: Sequence[System], against: System, tests: Tests) -> Table | None:
    results = {
        system: {key: tests.between(system, against, key) for key in TESTED}
        for system in systems
        if system is not against
    }
    keys = [key for key in TESTED if any(each[key] for each in results.values())]
    if not keys:
        return None
    rows = [
        [Cell(system.name), *(_cell(each[key]) for key in keys)] for system, each in results.items()
    ]
    note = f"{method(systems)} Bold: p < {LEVEL}, not corrected for the number of tests."
    titles = [registry.column(key).title for key in keys]
    return Table.simple([f"Difference from {against.name}", *titles], rows, [note])


def _cell(result: Difference | None) -> Cell:
    if result is None:
        return Cell(NOT_MEASURED)
    return Cell(
        f"{result.difference:+.3f} ({p_text(result.p)})",
        bold=result.p < LEVEL,
        value=result.difference,
        hint=f"95% interval: {result.low:+.3f} to {result.high:+.3f}",
    )
