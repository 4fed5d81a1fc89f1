"""The table of results, in the layout of the paper's Table 1."""

from collections.abc import Mapping, Sequence

from dialog_latent.reporting import published
from dialog_latent.reporting.columns import COLUMNS, ON_REQUEST, WITH_INTERVAL
from dialog_latent.reporting.record import Record
from dialog_latent.reporting.table import Cell, Table
from dialog_latent.scoring import signature
from dialog_latent.scoring.floors import LABELS

MISSING = "missing"
NOT_MEASURED = "–"


def results_table(
    records: Sequence[Record],
    keys: Sequence[str] | None = None,
    corpus: str | None = None,
    all_intervals: bool = False,
) -> Table:
    """`corpus` adds the rows that the paper published for it."""
    keys = keys or _default_keys(records)
    sections = {"": [_row(record, records, keys, all_intervals) for record in records]}
    notes = _notes(records, keys)
    source = floor_source(records)
    if source.floors:
        labels = {**LABELS, "shuffled": f"{source.name}, shuffled"}
        sections["Floors"] = [
            [Cell(labels.get(floor, floor)), *(value_cell(values, key) for key in keys)]
            for floor, values in source.floors.items()
        ]
    if corpus:
        sections["As published"] = [
            [Cell(name), *(Cell(cells.get(key, NOT_MEASURED)) for key in keys)]
            for name, cells in published.rows(corpus).items()
        ]
        notes.append(published.note(corpus))

    length = records[0].reference_length
    suffixes = {"asl": f" ({length:.1f})"} if length else {}
    headings = [("", "Model", "Model")]
    for key in keys:
        column, suffix = COLUMNS[key], suffixes.get(key, "")
        headings.append((column.group, column.heading + suffix, column.title + suffix))
    return Table(headings, sections, notes, _shared_signature(records))


def floor_source(records: Sequence[Record]) -> Record:
    """One run's floors stand for them all: the first that drew on training data, if any did."""
    return max(records, key=lambda each: ("random_training" in each.floors, bool(each.floors)))


def value_cell(values: Mapping[str, float], key: str) -> Cell:
    return Cell(COLUMNS[key].format(values[key]) if key in values else NOT_MEASURED)


def _default_keys(records: Sequence[Record]) -> list[str]:
    known = {key for record in records for key in (*record.metrics, *record.missing)}
    keys = [key for key in COLUMNS if key in known]
    return [key for key in keys if key not in ON_REQUEST] or keys


def _row(
    record: Record, records: Sequence[Record], keys: Sequence[str], all_intervals: bool
) -> list[Cell]:
    cells = [Cell(label(record))]
    for key in keys:
        if key not in record.metrics:
            cells.append(Cell(MISSING if key in record.missing else NOT_MEASURED))
            continue
        column, margin = COLUMNS[key], ""
        if key in record.intervals and (all_intervals or key in WITH_INTERVAL):
            low, high = record.intervals[key]
            margin = column.format((high - low) / 2)
        values = [other.metrics[key] for other in records if key in other.metrics]
        best = max(values, key=lambda value: column.better * value)
        text = column.format(record.metrics[key])
        ranked = column.better != 0 and len({column.format(value) for value in values}) > 1
        cells.append(Cell(text, margin, bold=ranked and text == column.format(best)))
    return cells


def label(record: Record) -> str:
    return record.name + (" †" if record.stopped_early else "")


def _notes(records: Sequence[Record], keys: Sequence[str]) -> list[str]:
    legend = "± is half the 95% bootstrap interval over contexts."
    if len(records) > 1:
        legend += " Bold is the best of the runs, which need not be a significant difference."
    if "asl" in keys:
        legend += " The references' length is in brackets."
    notes = [legend]
    if any(record.stopped_early for record in records):
        notes.append("† Stopped before convergence.")
    affected: dict[tuple[str, str], list[str]] = {}
    for record in records:
        for key in keys:
            if key in record.missing:
                affected.setdefault((key, record.missing[key]), []).append(record.name)
    for (key, reason), names in affected.items():
        notes.append(f"{COLUMNS[key].title} is missing for {', '.join(names)}: {reason}.")
    return notes


def _shared_signature(records: Sequence[Record]) -> str:
    fields = {}
    for record in records:
        fields.update(signature.parse(record.signature))
    return signature.join({k: v for k, v in fields.items() if k not in signature.OF_THE_SYSTEM})
