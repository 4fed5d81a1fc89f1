"""Fills the page's template. The page needs no network, and runs no script but its own."""

import base64
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from dialog_latent.reporting import columns, published
from dialog_latent.reporting.comparison import Comparison, Report
from dialog_latent.reporting.floors import shared_floors
from dialog_latent.reporting.page import plots
from dialog_latent.reporting.page.examples import REPLIES_SHOWN, examples
from dialog_latent.reporting.record import MAX_LENGTH
from dialog_latent.reporting.results_table import SHUFFLED_FLOORS, results_table
from dialog_latent.reporting.system import System
from dialog_latent.reporting.table import Table
from dialog_latent.reporting.tests_table import tests_table
from dialog_latent.reporting.training_table import training_table
from dialog_latent.scoring import registry, signature
from dialog_latent.version import __version__

_FOLDER = Path(__file__).parent


def page(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["breakable"] = _breakable
    script = (_FOLDER / "page.js").read_text(encoding="utf-8")
    return environment.get_template("page.html").render(
        parts=[_part(report, comparison) for comparison in report.comparisons],
        published_apart=report.published_apart,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        folded=SHUFFLED_FLOORS,
        replies_shown=REPLIES_SHOWN,
        max_length=MAX_LENGTH,
        version=__version__,
    )


def _breakable(name: str) -> list[str]:
    """The pieces of a run's name, between which a line may break."""
    return re.split(r"(?<=[/_+])", name)


def _part(report: Report, comparison: Comparison) -> dict[str, Any]:
    systems = comparison.systems
    tests = [(each.name, tests_table(systems, each, report.tests)) for each in systems]
    records = [record for system in systems for record in system.records]
    names = {key.partition("_")[2] for record in records for key in record.curves}
    curves = {name: plots.curves(systems, name) for name in sorted(names)}
    first_replies = [(each.name, each.runs[0].replies) for each in systems]
    return {
        "title": comparison.title,
        "verdict": comparison.verdict,
        "systems": systems,
        "fields": signature.parse(records[0].signature),
        "views": _views(report, comparison),
        "tests": [(name, table) for name, table in tests if table],
        "training": training_table(systems),
        "examples": examples(systems, report.seed),
        "lengths": [
            (each.name, plots.reply_lengths(each))
            for each in systems
            if each.records[0].lengths.get("replies")
        ],
        "maps": [
            (name, plots.latent_map(replies.latents))
            for name, replies in first_replies
            if replies and replies.latents
        ],
        "curves": {name: images for name, images in curves.items() if images},
        **_headline_plots(systems),
    }


def _views(report: Report, comparison: Comparison) -> list[tuple[str, Table]]:
    """Tables that each fit across a sheet of paper: a few columns first, then all the others."""
    systems = comparison.systems
    views = [("Overview", report.overview(comparison))]
    for keys in columns.in_pages(columns.every_key(systems)):
        title = " · ".join(dict.fromkeys(registry.column(key).group for key in keys))
        views.append((title, results_table(systems, keys, all_intervals=True)))
    if comparison.corpus:
        table = results_table(systems, published.KEYS, comparison.corpus, report.all_intervals)
        views.append(("Beside the paper's", table))
    return views


def _headline_plots(systems: Sequence[System]) -> dict[str, str]:
    """Of coherence or, without it, of the overview's first ranked score."""
    floors = shared_floors(systems)
    for key in columns.overview_keys(systems):
        measured = [each for each in systems if key in each.metrics]
        if measured and registry.column(key).better > 0:
            images = {"plotted": registry.column(key).title}
            images["scores"] = plots.scores(measured, floors, key)
            if key != plots.DIVERSITY and any(plots.DIVERSITY in s.metrics for s in measured):
                images["scatter"] = plots.against_diversity(measured, floors, key)
            return images
    return {}
