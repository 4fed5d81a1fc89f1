"""Runs side by side, ranked only against runs that were scored alike on the same data."""

from collections.abc import Sequence
from typing import NamedTuple

from dialog_latent.reporting.columns import COLUMNS
from dialog_latent.reporting.record import Record
from dialog_latent.reporting.results_table import NOT_MEASURED, label, results_table
from dialog_latent.reporting.run import Run
from dialog_latent.reporting.table import Cell, Table
from dialog_latent.scoring import signature

SIGNIFICANCE = 0.05


class Comparison(NamedTuple):
    title: str
    """Empty if it is the only one."""
    runs: list[Run]
    tables: list[Table]


def compare(
    runs: Sequence[Run],
    keys: Sequence[str] | None = None,
    published: str | None = None,
    all_intervals: bool = False,
    seed: int = 0,
) -> list[Comparison]:
    """`published` names the corpus whose rows in the paper join the first table."""
    groups = _comparable_groups(runs)
    comparisons = []
    for index, group in enumerate(groups):
        records = [run.record for run in group]
        tables = [
            results_table(records, keys, None if index else published, all_intervals),
            _paired_table(group, seed),
            _training_table(records),
        ]
        title = f"Part {index + 1}" if len(groups) > 1 else ""
        if index:
            differing = {
                name: None
                for ours in group
                for theirs in groups[0]
                for name in ours.differences(theirs)
            }
            title += f": differs from part 1 in {', '.join(differing)}"
        comparisons.append(Comparison(title, group, [table for table in tables if table]))
    return comparisons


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


def _paired_table(runs: Sequence[Run], seed: int = 0) -> Table | None:
    """Each run against the first. Records cannot take part: they keep no per-context scores."""
    runs = [run for run in runs if run.statistics]
    tests = {run.record.name: run.compare(runs[0], seed) for run in runs[1:]}
    keys = ("paper_bleu_hm", "bleu_hm", "inter_2", "relevance", "keyword_relevance")
    shown = [key for key in keys if any(key in test for test in tests.values())]
    if not shown:
        return None
    rows = []
    for name, test in tests.items():
        rows.append([Cell(f"{name} minus {runs[0].record.name}")])
        for key in shown:
            if result := test.get(key):
                text = f"{result.difference:+.3f} (p = {result.p:.3f})"
                rows[-1].append(Cell(text, bold=result.p < SIGNIFICANCE))
            else:
                rows[-1].append(Cell(NOT_MEASURED))
    note = f"Paired bootstrap over contexts. Bold: p < {SIGNIFICANCE}, uncorrected."
    return Table.simple(["Paired test", *(COLUMNS[key].title for key in shown)], rows, [note])


def _training_table(records: Sequence[Record]) -> Table | None:
    """What differs between the runs of one table, and is not a score."""
    rows = []
    for record in records:
        fields = signature.parse(record.signature)
        epochs = [point[0] + 1 for curve in record.curves.values() for point in curve]
        facts = [
            *(fields.get(name) for name in signature.OF_THE_SYSTEM),
            f"{max(epochs):g}" if epochs else None,
            None if record.training_seconds is None else _duration(record.training_seconds),
            record.hardware,
        ]
        rows.append([Cell(label(record)), *(Cell(fact or signature.UNKNOWN) for fact in facts)])
    if all(cell.text == signature.UNKNOWN for row in rows for cell in row[1:]):
        return None
    headings = ["Model", "Decoding", "Reply seed", "Epochs", "Training time", "Hardware"]
    return Table.simple(headings, rows)


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s" if seconds >= 1 else "under 1 s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
