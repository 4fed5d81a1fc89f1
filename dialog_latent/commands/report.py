"""`dialog-latent report`: runs side by side, as Markdown, LaTeX and an HTML page."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from dialog_latent.errors import UserError
from dialog_latent.reporting import latex, markdown, options, page, published
from dialog_latent.reporting.columns import COLUMNS
from dialog_latent.reporting.comparison import compare
from dialog_latent.reporting.record import Record
from dialog_latent.reporting.run import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "runs",
        nargs="+",
        type=Path,
        metavar="RUN",
        help="a run folder, a replies file, or a .json record from `score --record`",
    )
    add("-o", "--output", type=Path, metavar="DIR", help="also write report.md, .tex and .html")
    add("--published", choices=published.CORPORA, help="add the paper's rows to the first table")
    add("--columns", type=options.comma_separated, metavar="A,B", help="metric keys to show")
    add("--intervals", action="store_true", help="show the interval of every column")
    options.add_scoring_arguments(parser)


def run(args: argparse.Namespace) -> None:
    for key in args.columns or ():
        if key not in COLUMNS:
            raise UserError(f"unknown column {key!r}: choose from {', '.join(COLUMNS)}")
    comparisons = compare(_load_runs(args), args.columns, args.published, args.intervals, args.seed)

    parts = []
    for comparison in comparisons:
        if comparison.title:
            parts.append(f"### {markdown.escape(comparison.title)}\n")
        parts += map(markdown.render, comparison.tables)
    text = "\n".join(parts)
    print(text, end="")
    if args.output:
        tables = [latex.render(table) for each in comparisons for table in each.tables]
        files = {
            "report.md": text,
            "report.tex": "\n".join([latex.PREAMBLE, *tables]),
            "report.html": page.render(comparisons, args.seed),
        }
        args.output.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (args.output / name).write_text(content, encoding="utf-8")
        print(f"wrote {', '.join(files)} in {args.output}", file=sys.stderr)


def _load_runs(args: argparse.Namespace) -> list[Run]:
    for path in args.runs:
        if not path.exists():  # Before the runs ahead of it are scored, which can take minutes.
            raise UserError(f"{path}: no such file or folder")
    evaluator = options.evaluator(args)
    paths = list(dict.fromkeys(args.runs))
    runs = [
        Run(Record.load(path)) if path.suffix.lower() == ".json" else evaluator.evaluate(path)
        for path in paths
    ]
    names = Counter(each.record.name for each in runs)
    for path, each in zip(paths, runs, strict=True):
        if names[each.record.name] > 1:
            each.record.name = str(path)
        if args.no_floors:
            each.record.floors = {}
    return runs
