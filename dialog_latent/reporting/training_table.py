"""How the systems were trained and decoded: what differs between them, and is not a score."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from dialog_latent.reporting.system import System
from dialog_latent.reporting.table import NOT_MEASURED, Cell, Heading, Table
from dialog_latent.scoring import signature

PARTIAL = "‡"
_TIME = Heading("Training time", "The time that one run took to train, both stages included.")
_HEADINGS = [
    Heading("Model"),
    Heading("Decoding", "How replies were searched for, with their diversity and length limits."),
    Heading("Reply seed", "The seed of the noise in the replies, not that of training."),
    Heading("Hardware", "What the run was trained on, if its record says."),
    Heading("Epochs", "Passes over the training data, in the last stage."),
]


def training_table(systems: Sequence[System]) -> Table | None:
    rows = []
    for system in systems:
        fields = [signature.parse(record.signature) for record in system.records]
        epochs = [
            max(epoch + 1 for curve in record.curves.values() for epoch, _ in curve)
            for record in system.records
            if any(record.curves.values())
        ]
        rows.append(
            [
                Cell(system.label),
                _fact(each.get("decoding", "").replace(",", ", ") for each in fields),
                _fact(each.get("seed") for each in fields),
                _fact(record.hardware for record in system.records),
                _fact(f"{count:g}" for count in epochs)._replace(value=max(epochs, default=None)),
            ]
        )
    table = with_training_time(Table(_HEADINGS, {"": rows}), systems)
    known = any(cell.text != NOT_MEASURED for row in table.sections[""] for cell in row[1:])
    return table if known else None


def with_training_time(table: Table, systems: Sequence[System]) -> Table:
    """Adds a last column to a table that starts with these systems, if any time is known."""
    times = list(map(_time, systems))
    if all(time.value is None for time in times):
        return table
    sections = {
        title: [[*row, Cell("") if title else times[index]] for index, row in enumerate(rows)]
        for title, rows in table.sections.items()
    }
    notes = list(table.notes)
    if any(time.mark for time in times):
        notes.append(f"{PARTIAL} Stage 1, if the model has one, is not in this time.")
    return replace(table, headings=[*table.headings, _TIME], sections=sections, notes=notes)


def _fact(values: Iterable[str | None]) -> Cell:
    known = dict.fromkeys(value for value in values if value and value != signature.UNKNOWN)
    return Cell(", ".join(known) or NOT_MEASURED)


def _time(system: System) -> Cell:
    totals = [
        record.training_seconds + (record.stage_one_seconds or 0)
        for record in system.records
        if record.training_seconds is not None
    ]
    if not totals:
        return Cell(NOT_MEASURED)
    is_partial = any(record.stage_one_seconds is None for record in system.records)
    return Cell(_duration(fmean(totals)), mark=PARTIAL if is_partial else "", value=fmean(totals))


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s" if seconds >= 1 else "under 1 s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
