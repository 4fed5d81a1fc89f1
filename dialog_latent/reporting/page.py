"""The report as one HTML page that needs no network and runs no script."""

import random
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

from dialog_latent.reporting import plots
from dialog_latent.reporting.columns import COLUMNS
from dialog_latent.reporting.comparison import Comparison
from dialog_latent.reporting.results_table import floor_source, results_table
from dialog_latent.reporting.run import Run
from dialog_latent.scoring.floors import CONSTANT_REPLY, short_label
from dialog_latent.version import __version__

COLOURS = ("#0b6fc2", "#d9560b", "#11875d", "#a846a0", "#a87b00", "#1798ad", "#c22a45", "#5b54c9")
EXAMPLES = 8
REPLIES_SHOWN = 3


def render(comparisons: Sequence[Comparison], seed: int = 0) -> str:
    import jinja2

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("page.html").render(
        sections=[_section(comparison, seed) for comparison in comparisons],
        constant_reply=CONSTANT_REPLY,
        replies_shown=REPLIES_SHOWN,
        version=__version__,
    )


def _section(comparison: Comparison, seed: int) -> dict[str, Any]:
    runs = comparison.runs
    records = [run.record for run in runs]
    series = [
        plots.Series(number, colour, record)
        for number, (record, colour) in enumerate(zip(records, cycle(COLOURS)), start=1)
    ]
    measured = [key for key in COLUMNS if any(key in record.metrics for record in records)]
    relevance = next((key for key in ("relevance", "keyword_relevance") if key in measured), None)
    floors = {short_label(key): values for key, values in floor_source(records).floors.items()}
    with_lengths = [each for each in series if each.record.lengths.get("replies")]
    curves = sorted({key.partition("_")[2] for record in records for key in record.curves})
    with_text = [(each, run) for each, run in zip(series, runs, strict=True) if run.replies]
    return {
        "title": comparison.title,
        "series": series,
        "tables": comparison.tables,
        "full_table": results_table(records, measured, all_intervals=True),
        "scatter": relevance
        and "inter_2" in measured
        and plots.relevance_against_diversity(series, floors, relevance),
        "lengths": with_lengths and plots.reply_lengths(with_lengths),
        "curves": {name: plots.curve(series, name) for name in curves},
        "maps": [
            (each, plots.latent_map(run.replies.latents, each.colour))
            for each, run in with_text
            if run.replies and run.replies.latents
        ],
        "with_text": [each for each, _ in with_text],
        "examples": _examples(runs, seed),
    }


def _examples(runs: Sequence[Run], seed: int) -> list[dict[str, Any]]:
    """Random contexts, so that nobody picks the good ones, with each run's first replies."""
    rows = list(zip(*(run.replies.exchanges for run in runs if run.replies), strict=True))
    return [
        {
            "context": max((exchange.context for exchange in row), key=len)[-3:],
            "references": row[0].references[:REPLIES_SHOWN],
            "replies": [exchange.responses[:REPLIES_SHOWN] or [""] for exchange in row],
        }
        for row in random.Random(seed).sample(rows, min(EXAMPLES, len(rows)))
    ]
