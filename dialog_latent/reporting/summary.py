"""What `score` prints: one run, a metric to a line, beside its floors."""

from collections.abc import Mapping, Sequence

from dialog_latent.reporting.record import Record
from dialog_latent.scoring.floors import LABELS, short_label
from dialog_latent.scoring.registry import column
from dialog_latent.scoring.statistics.bootstrap import Difference


def summary(record: Record) -> str:
    floor_names = map(short_label, record.floors)
    rows = [[record.name, "score", "95% interval", *floor_names]]
    for key, value in record.metrics.items():
        show = column(key).format
        interval = " to ".join(map(show, record.intervals.get(key, ())))
        floors = [show(values[key]) if key in values else "-" for values in record.floors.values()]
        rows.append([key, show(value), interval, *floors])
    lines = [*_aligned(rows), ""]
    if record.floors:
        lines.append("floors: " + "; ".join(LABELS[key] for key in record.floors))
    if record.reference_length is not None:
        lines.append(f"references: {record.reference_length:.1f} tokens on average")
    if empty := record.lengths["replies"][0]:
        lines.append(f"empty replies: {empty} of {sum(record.lengths['replies'])}")
    for reason in dict.fromkeys(record.missing.values()):
        keys = [key for key, why in record.missing.items() if why == reason]
        lines.append(f"missing: {', '.join(keys)}: {reason}")
    return "\n".join([*lines, f"signature: {record.signature}"])


def paired_summary(ours: Record, theirs: Record, test: Mapping[str, Difference]) -> str:
    rows = [["paired test", ours.name, theirs.name, "difference", "95% interval", "p"]]
    for key, (difference, low, high, p) in test.items():
        show = column(key).format
        values = map(show, (ours.metrics[key], theirs.metrics[key], difference))
        rows.append([key, *values, f"{show(low)} to {show(high)}", f"{p:.3f}"])
    return "\n".join(_aligned(rows))


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for label, *cells in rows
    ]
