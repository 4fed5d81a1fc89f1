"""`dialog-latent report`: runs side by side, as Markdown, LaTeX and an HTML page."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from dialog_latent.commands import corpus_arguments
from dialog_latent.errors import UserError
from dialog_latent.reporting import options, output, published
from dialog_latent.reporting.comparison import Report
from dialog_latent.reporting.record import Record
from dialog_latent.reporting.run import Run
from dialog_latent.reporting.source import Source
from dialog_latent.scoring import registry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "runs",
        nargs="+",
        type=Path,
        metavar="RUN",
        help="a run folder, a replies file, or a .json record from `score` or `compare`",
    )
    add("-o", "--output", type=Path, metavar="DIR", help="also write report.md, .tex and .html")
    add("--published", choices=published.CORPORA, help="add the paper's rows for this corpus")
    add("--columns", type=options.comma_separated, metavar="A,B", help="metric keys to show")
    add("--intervals", action="store_true", help="show the interval of every column")
    options.add_scoring_arguments(parser)
    corpus_arguments.add_arguments(parser, columns_flag="--data-columns")


def run(args: argparse.Namespace) -> None:
    for key in args.columns or ():
        if key not in registry.columns():
            raise UserError(f"unknown column {key!r}: choose from {', '.join(registry.columns())}")
    if args.output and args.output.is_file():
        raise UserError(f"{args.output} is a file, and -o names a folder")
    report = Report(_load_runs(args), args.columns, args.published, args.intervals, args.seed)
    print(output.as_markdown(report), end="")
    if args.output:
        names = output.write(report, args.output)
        print(f"wrote {', '.join(names)} in {args.output}", file=sys.stderr)


def _load_runs(args: argparse.Namespace) -> list[Run]:
    """Everything is read before anything is scored, which can take minutes."""
    for path in args.runs:
        if not path.exists():
            raise UserError(f"{path}: no such file or folder")
    paths = list({path.resolve(): path for path in args.runs}.values())
    runs = {path: Run(Record.load(path)) for path in paths if _is_record(path)}
    sources = {path: Source.read(path) for path in paths if path not in runs}

    if sources:
        test_sets = {each.record.test_set for each in runs.values()}
        if args.published:
            test_sets.add(published.TEST_SETS[args.published])
        evaluator = options.evaluator(args, corpus_arguments.read_options(args))
        scored = evaluator.evaluate_all(list(sources.values()), test_sets)
        runs.update(zip(sources, scored, strict=True))

    _tell_apart({path: each.record for path, each in runs.items()})
    if args.no_floors:
        for each in runs.values():
            each.record.floors = {}
    return [runs[path] for path in paths]


def _tell_apart(records: dict[Path, Record]) -> None:
    """Equal names give way to paths. The systems of two comparisons must not merge either."""
    names = Counter(record.name for record in records.values())
    repeated = {record.system for record in records.values() if names[record.name] > 1}
    systems = {record.system for record in records.values()}
    for path, record in records.items():
        if names[record.name] > 1 or record.name in systems:
            record.name = str(path)
        if record.system and record.system in repeated:
            record.system = f"{path.parent}/{record.system}"


def _is_record(path: Path) -> bool:
    return path.suffix.lower() == ".json" and path.is_file()
