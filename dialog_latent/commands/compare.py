"""`dialog-latent compare`: several systems on one split, in one table."""

import argparse
from pathlib import Path

from dialog_latent.commands import corpus_arguments
from dialog_latent.commands.quiet import silence_libraries
from dialog_latent.comparing import results
from dialog_latent.comparing.schedule import Schedule
from dialog_latent.comparing.systems import recipes
from dialog_latent.corpora.corpus import CORPORA
from dialog_latent.errors import UserError
from dialog_latent.fitting.data import Data
from dialog_latent.fitting.options import SIZES, FitOptions
from dialog_latent.reporting import markdown, options, output
from dialog_latent.reporting.comparison import Report
from dialog_latent.reporting.run import Evaluator

_AS_IN_FIT = (
    *("data", "serialization_dir", "corpus", "encoding", "reply_as"),
    *("size", "base", "minutes", "test_contexts", "overrides", "cuda_device"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", nargs="?", metavar="DATA", help="a file, folder or zip (default: the sample)")
    add(
        "-s",
        "--serialization-dir",
        type=Path,
        required=True,
        metavar="DIR",
        help="the folder for the runs and the report",
    )
    add(
        "--systems",
        nargs="+",
        required=True,
        metavar="SYSTEM",
        help="each a config, such as baselines/hred, or two stages, such as vae+cgan",
    )
    add("--seeds", type=int, default=3, metavar="N", help="runs of each system (default: 3)")
    add("--minutes", type=float, metavar="N", help="to train each run (default: 1 to 20, by size)")
    add("--test-contexts", type=int, metavar="N", help="test every system on one sample of N pairs")
    add("--corpus", choices=CORPORA, help="a public corpus, downloaded unless DATA is given")
    add("--size", choices=SIZES, help="of every model (default: to suit the corpus)")
    add("--base", metavar="MODEL", help="the language model of the pretrained systems")
    add("-o", "--overrides", metavar="JSON", help="changes to every system's configs, as in fit")
    add("--cuda-device", type=int, metavar="N", help="-1 is the CPU (default: a GPU, if any)")
    add("--records", type=Path, metavar="DIR", help="for each run's record (default: DIR/records)")
    add("--hardware", metavar="TEXT", help="what the runs are trained on, for the records")
    corpus_arguments.add_arguments(parser)
    options.add_metric_arguments(parser)


def run(args: argparse.Namespace) -> None:
    silence_libraries()
    if args.seeds < 1:
        raise UserError("--seeds must be at least 1")
    if args.word_vectors and not args.word_vectors.is_file():
        raise UserError(f"{args.word_vectors}: no such file")
    if args.records and args.records.is_file():
        raise UserError(f"{args.records} is a file, and --records names a folder")
    systems = recipes(args.systems)
    given = {name: getattr(args, name) for name in _AS_IN_FIT}
    shared = FitOptions(columns=args.corpus_columns, **given)
    data = Data.of(shared)
    evaluator = Evaluator(train=data.corpus.splits["train"], **options.scorer_options(args))
    print(data.description(), flush=True)
    schedule = Schedule(shared, data, systems, args.seeds)

    print(f"Runs: {len(schedule.jobs)}. Minutes of training for each: {schedule.minutes:g}.")
    schedule.train()
    print("\nScoring every run.", flush=True)
    runs = results.score(schedule, evaluator, args.hardware)
    results.save_records(schedule, runs, args.records or schedule.folder / "records")
    report = Report(runs)
    output.write(report, schedule.folder)
    for comparison in report.comparisons:
        print(f"\n{markdown.render(report.overview(comparison))}\n{comparison.verdict}")
    print(f"\nEvery score, test and reply: {schedule.folder / output.PAGE}")
