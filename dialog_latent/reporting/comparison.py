"""Runs side by side in the paper's layout, ranked only against runs that were scored alike."""

from collections.abc import Mapping, Sequence

from dialog_latent.reporting import published
from dialog_latent.reporting.columns import COLUMNS, ON_REQUEST, WITH_INTERVAL
from dialog_latent.reporting.record import Record
from dialog_latent.reporting.run import Run
from dialog_latent.reporting.table import Cell, Table
from dialog_latent.scoring import signature
from dialog_latent.scoring.floors import LABELS

MISSING = "missing"
NOT_MEASURED = "–"
SIGNIFICANCE = 0.05


def comparable_groups(runs: Sequence[Run]) -> list[list[Run]]:
    groups: list[list[Run]] = []
    for run in runs:
        for group in groups:
            if not any(
                signature.differences(run.record.signature, other.record.signature)
                for other in group
            ):
                group.append(run)
                break
        else:
            groups.append([run])
    return groups


def floor_rows(records: Sequence[Record]) -> dict[str, dict[str, float]]:
    """One run's floors stand for the group's: the first that drew on training data, if any did."""
    source = max(
        records, key=lambda record: ("random_training" in record.floors, bool(record.floors))
    )
    labels = {**LABELS, "shuffled": f"{source.name}, shuffled"}
    return {labels.get(key, key): values for key, values in source.floors.items()}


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
    if floors := floor_rows(records):
        sections["Floors"] = [
            [Cell(label), *(value_cell(values, key) for key in keys)]
            for label, values in floors.items()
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


def paired_table(runs: Sequence[Run], seed: int = 0) -> Table | None:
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


def training_table(records: Sequence[Record]) -> Table | None:
    """What differs between the runs of one table, and is not a score."""
    rows = []
    for record in records:
        fields = signature.parse(record.signature)
        epochs = [point[0] + 1 for curve in record.curves.values() for point in curve]
        facts = [
            *(fields.get(name) for name in signature.OF_THE_SYSTEM),
            f"{max(epochs):g}" if epochs else None,
            _duration(record.training_seconds) if record.training_seconds else None,
            record.hardware,
        ]
        rows.append([Cell(_label(record)), *(Cell(fact or signature.UNKNOWN) for fact in facts)])
    if all(cell.text == signature.UNKNOWN for row in rows for cell in row[1:]):
        return None
    return Table.simple(["Model", "Decoding", "Seed", "Epochs", "Training time", "Hardware"], rows)


def value_cell(values: Mapping[str, float], key: str) -> Cell:
    return Cell(COLUMNS[key].format(values[key]) if key in values else NOT_MEASURED)


def _default_keys(records: Sequence[Record]) -> list[str]:
    known = {key for record in records for key in (*record.metrics, *record.missing)}
    keys = [key for key in COLUMNS if key in known]
    return [key for key in keys if key not in ON_REQUEST] or keys


def _row(
    record: Record, records: Sequence[Record], keys: Sequence[str], all_intervals: bool
) -> list[Cell]:
    cells = [Cell(_label(record))]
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


def _label(record: Record) -> str:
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


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
