"""`dialog-latent fit`: from a corpus to a model that replies."""

import argparse
import dataclasses
import itertools
import json
import shlex
from pathlib import Path
from typing import Any

from dialog_latent import load
from dialog_latent.commands import corpus_arguments
from dialog_latent.commands.quiet import silence_libraries
from dialog_latent.corpora.corpus import CORPORA
from dialog_latent.errors import UserError
from dialog_latent.files import read_json
from dialog_latent.fitting.options import SIZES, FitOptions
from dialog_latent.fitting.run import fit_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", nargs="?", metavar="DATA", help="a file, folder or zip (default: the sample)")
    add("-s", "--serialization-dir", type=Path, required=True, metavar="DIR", help="the run folder")
    add("--corpus", choices=CORPORA, help="a public corpus, downloaded unless DATA is given")
    add("--size", choices=SIZES, help="of model and schedule (default: to suit the corpus)")
    add(
        "--configs",
        action=_OneOrTwo,
        nargs="+",
        metavar="CONFIG",
        help="one, such as baselines/hred, or two stages, such as vae cgan; names or files",
    )
    add("--base", metavar="MODEL", help="the pretrained language model: a hub name or a folder")
    add("--from", dest="from_archive", metavar="ARCHIVE", help="a finished model to carry on from")
    add("--minutes", type=float, metavar="N", help="the most time to train, all stages together")
    add("--epochs", action=_OneOrTwo, nargs="+", metavar="N", help="the most for each stage")
    add("--seed", type=int, metavar="N", help="of the training; the split stays the same")
    add(
        "-o",
        "--overrides",
        metavar="JSON",
        help="changes to the configs; a key that begins with stage1. or stage2. is for that alone",
    )
    add(
        "--cuda-device",
        type=int,
        metavar="N",
        help="-1 for the CPU (default: a GPU if there is one)",
    )
    add("--test-contexts", type=int, metavar="N", help="evaluate on a sample of this many")
    add("--prompt", action="append", help="show replies to this at the end; may be repeated")
    corpus_arguments.add_arguments(parser)


class _OneOrTwo(argparse.Action):
    """A third value is DATA, as in `--epochs 3 3 chats.csv`."""

    def __call__(self, parser: Any, args: Any, values: Any, option: str | None = None) -> None:
        if len(values) > 3:
            parser.error(f"{option} takes one value or two")
        if len(values) == 3:
            args.trailing_data = values.pop()
        if self.dest == "epochs":
            if not all(value.removeprefix("-").isdecimal() for value in values):
                parser.error(f"{option} takes whole numbers, not {' '.join(values)}")
            values = list(map(int, values))
        setattr(args, self.dest, values)


def run(args: argparse.Namespace) -> None:
    silence_libraries()
    if hasattr(args, "trailing_data"):
        if args.data:
            raise UserError("--configs and --epochs take one value or two")
        args.data = args.trailing_data
    given = vars(args) | dataclasses.asdict(corpus_arguments.read_options(args))
    names = [field.name for field in dataclasses.fields(FitOptions)]
    folder = fit_folder(FitOptions(**{name: given[name] for name in names}))
    _show_metrics(folder)
    with (folder / "replies.jsonl").open(encoding="utf-8") as file:
        lines = [json.loads(line) for line in itertools.islice(file, 0, 50, 10)]
    if "responses" in lines[0]:
        _show_replies(folder, lines, args)
    else:
        print("\nReconstructions")
        for line in lines:
            print(f"  > {line['sentence']}", line["reconstruction"], sep="\n      ")


def _show_metrics(folder: Path) -> None:
    metrics = read_json(folder / "test_metrics.json")
    missing, signature = metrics.pop("missing", {}), metrics.pop("signature", None)
    sample = metrics.pop("sample", None)
    print(f"\nTest metrics, on a sample of the split: {sample}" if sample else "\nTest metrics")
    for key, value in metrics.items():
        print(f"  {key:<20}{value:9.3f}")
    for key, reason in missing.items():
        print(f"  {key:<18}  missing: {reason}")
    if signature:
        print(f"  signature: {signature}")


def _show_replies(folder: Path, lines: list[dict[str, Any]], args: argparse.Namespace) -> None:
    if args.prompt:
        predictor = load(folder, args.cuda_device)
        shown = [(prompt, predictor.reply(prompt, num_responses=3)) for prompt in args.prompt]
    else:
        shown = [(line["context"][-1], line["responses"][:3]) for line in lines]
    print("\nReplies")
    for prompt, replies in shown:
        print(f"  > {prompt}", *replies, sep="\n      ")

    run_name = shlex.quote(str(folder))
    print(
        "\nNext",
        f"dialog-latent chat {shlex.quote(str(folder / 'model.tar.gz'))}",
        f"dialog-latent score {run_name}",
        f"dialog-latent report {run_name} -o {shlex.quote(str(folder / 'report'))}",
        sep="\n  ",
    )
