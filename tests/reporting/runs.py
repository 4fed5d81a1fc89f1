"""Replies files and made-up results for the tests of reports."""

import json
from pathlib import Path

import numpy as np

from dialog_latent.reporting.record import Record
from dialog_latent.reporting.run import Run
from dialog_latent.scoring.statistics import bootstrap
from dialog_latent.scoring.statistics.statistic import mean

ROOT = Path(__file__).parents[2]
REPLIES = ROOT / "fixtures" / "scoring" / "replies.jsonl"
LINES = [json.loads(line) for line in REPLIES.read_text(encoding="utf-8").splitlines()]
CHEAP = ["--metrics", "paper_bleu,bleu,diversity,ppl,keyword_relevance,echo"]


def make_run(folder, change=lambda line: {}, lines=LINES):
    folder.mkdir(parents=True)
    text = "".join(json.dumps({**line, **change(line)}) + "\n" for line in lines)
    (folder / "replies.jsonl").write_text(text)
    return folder


def judged(name, coherence, **fields):
    """A run with this coherence for each context."""
    statistics = {"coherence": mean(np.array(coherence, float))}
    metrics = {"coherence": statistics["coherence"].value, **fields.pop("metrics", {})}
    record = Record(name, "data:1", metrics, bootstrap.intervals(statistics), **fields)
    return Run(record, statistics=statistics)


def row(table, label):
    """The cells of a Markdown table's first row with this label."""
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
    return next(cells[1:] for cells in rows if cells[:1] == [label])
