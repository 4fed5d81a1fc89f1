"""The table of scores: the systems, then the floors, then what the paper published."""

from collections.abc import Mapping, Sequence

from dialog_latent.reporting import published
from dialog_latent.reporting.columns import WITH_INTERVAL
from dialog_latent.reporting.floors import SHUFFLED, Floors, describe, lost_to, shared_floors
from dialog_latent.reporting.system import System
from dialog_latent.reporting.table import NOT_MEASURED, Cell, Heading, Table
from dialog_latent.scoring import registry, signature

MISSING = "missing"
LOSES = "▽"
SHUFFLED_FLOORS = "Shuffled floors"


def results_table(
    systems: Sequence[System],
    keys: Sequence[str],
    corpus: str | None = None,
    all_intervals: bool = False,
) -> Table:
    """`corpus` adds the rows that the paper published for it."""
    floors = shared_floors(systems)
    columns = [_scores(systems, key, floors, all_intervals) for key in keys]
    rows = [[Cell(each.label), *cells] for each, *cells in zip(systems, *columns, strict=True)]
    sections = {
        "": rows,
        "Floors": [_row(label, values, keys) for label, values in floors.items()],
        SHUFFLED_FLOORS: _shuffled_rows(systems, keys),
    }
    notes = _notes(systems, keys, [cell for column in columns for cell in column])
    if corpus:
        sections["As published"] = _published_rows(corpus, keys)
        notes.append(published.note(corpus))
    length = systems[0].records[0].reference_length
    headings = [Heading("Model"), *(heading(key, length) for key in keys)]
    sections = {title: rows for title, rows in sections.items() if rows}
    return Table(headings, sections, notes, _shared_signature(systems))


def published_table(corpus: str) -> Table:
    """The paper's rows alone, for a report with no run on their test pairs."""
    headings = [Heading("Model"), *map(heading, published.KEYS)]
    rows = _published_rows(corpus, published.KEYS)
    apart = f"No run here was scored as the paper's were, on all the test pairs of {corpus}."
    return Table(headings, {f"As published for {corpus}": rows}, [apart, published.note(corpus)])


def heading(key: str, reference_length: float | None = None) -> Heading:
    column = registry.column(key)
    suffix = f" ({reference_length:.1f})" if key == "asl" and reference_length else ""
    return Heading(
        column.title + suffix,
        column.explanation,
        column.group,
        (column.heading or column.title) + suffix,
        column.better,
    )


def _cell(values: Mapping[str, float], key: str) -> Cell:
    if key not in values:
        return Cell(NOT_MEASURED)
    return Cell(registry.column(key).format(values[key]), value=values[key])


def _scores(systems: Sequence[System], key: str, floors: Floors, all_intervals: bool) -> list[Cell]:
    column = registry.column(key)
    values = [system.metrics[key] for system in systems if key in system.metrics]
    best = column.format(max(values, key=lambda value: column.better * value, default=0))
    is_ranked = column.better != 0 and len(set(map(column.format, values))) > 1
    cells = []
    for system in systems:
        if key not in system.metrics:
            cells.append(Cell(MISSING if key in system.missing else NOT_MEASURED))
            continue
        if _has_seeds(systems):
            margin = system.deviation(key)
        else:
            margin = system.margin(key) if all_intervals or key in WITH_INTERVAL else None
        cell, beaten_by = _cell(system.metrics, key), lost_to(system, key, floors)
        cells.append(
            cell._replace(
                margin="" if margin is None else column.format(margin),
                bold=is_ranked and cell.text == best,
                mark=LOSES if beaten_by else "",
                hint=f"Loses to: {describe(beaten_by, key)}" if beaten_by else "",
            )
        )
    return cells


def _has_seeds(systems: Sequence[System]) -> bool:
    return any(len(system.runs) > 1 for system in systems)


def _row(label: str, values: Mapping[str, float], keys: Sequence[str]) -> list[Cell]:
    return [Cell(label), *(_cell(values, key) for key in keys)]


def _shuffled_rows(systems: Sequence[System], keys: Sequence[str]) -> list[list[Cell]]:
    """None where shuffling changes no column, as it changes no diversity."""
    systems = [system for system in systems if SHUFFLED in system.floors]
    rows = [_row(f"{each.name}, shuffled", each.floors[SHUFFLED], keys) for each in systems]
    differs = (
        cell.value is not None and cell.text != _cell(system.metrics, key).text
        for system, row in zip(systems, rows, strict=True)
        for key, cell in zip(keys, row[1:], strict=True)
    )
    return rows if any(differs) else []


def _published_rows(corpus: str, keys: Sequence[str]) -> list[list[Cell]]:
    def cell(text: str | None) -> Cell:
        return Cell(text, value=float(text)) if text else Cell(NOT_MEASURED)

    return [
        [Cell(name), *(cell(texts.get(key)) for key in keys)]
        for name, texts in published.rows(corpus).items()
    ]


def _notes(systems: Sequence[System], keys: Sequence[str], cells: Sequence[Cell]) -> list[str]:
    legend = []
    if _has_seeds(systems):
        legend.append("Scores are means over training seeds, ± their standard deviation.")
    elif any(cell.margin for cell in cells):
        legend.append("± is half the 95% bootstrap interval over contexts.")
    if any(cell.bold for cell in cells):
        legend.append("Bold is the best of the runs, which need not be a significant difference.")
    if any(cell.mark for cell in cells):
        legend.append(f"{LOSES} marks a score that loses to a floor.")
    if "asl" in keys and systems[0].records[0].reference_length:
        legend.append("The references' length is in brackets.")
    notes = [" ".join(legend)] if legend else []
    if any(record.stopped_early for system in systems for record in system.records):
        notes.append("† Stopped before convergence.")
    notes += dict.fromkeys(note for each in systems for run in each.runs for note in run.notes)
    affected: dict[tuple[str, str], list[str]] = {}
    for system in systems:
        for key in keys:
            if key in system.missing:
                affected.setdefault((key, system.missing[key]), []).append(system.name)
    for (key, reason), names in affected.items():
        who = "" if len(names) == len(systems) else f" for {', '.join(names)}"
        notes.append(f"{registry.column(key).title} is missing{who}: {reason}.")
    return notes


def _shared_signature(systems: Sequence[System]) -> str:
    values: dict[str, dict[str, None]] = {}
    for record in (record for system in systems for record in system.records):
        for name, value in signature.parse(record.signature).items():
            if name not in signature.OF_THE_SYSTEM:
                values.setdefault(name, {})[value] = None
    return signature.join({name: ",".join(each) for name, each in values.items()})
