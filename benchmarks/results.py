"""Trains and scores the configs of the results table, and prints it. Run it again to carry on.

    python benchmarks/results.py dailydialog --data PATH [CONFIG ...]

Runs go to runs/CORPUS/CONFIG, and their records to docs/results/CORPUS. A config that has a
record is skipped; delete the record and its run folder to measure it anew.
"""

import argparse
from pathlib import Path

import experiments

from dialog_latent.commands.main import main as dialog_latent
from dialog_latent.commands.quiet import silence_libraries
from dialog_latent.files import read_json
from dialog_latent.installation import load_plugin
from dialog_latent.scoring.scorer import DEFAULT_PRETRAINED_LM

PAPER = ["paper/vae_m", "paper/vae_a", "paper/vae_am", "paper/vae_am+length_matched"]
PAPER += [f"paper/vae_am_multi_turn{each}" for each in ("", "+shuffled_history", "+no_history")]
OURS = [name + seed for name in ("cgan", "pretrained/cgan") for seed in ("", "+seed_2", "+seed_3")]
OURS += ["pretrained/cgan+length_matched"]
SETTLED = 5
"""A baseline counts as converged after this many epochs without a better validation score."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    experiments.add_arguments(parser)
    add = parser.add_argument
    add(
        "configs",
        nargs="*",
        default=[*PAPER, *OURS, *experiments.BASELINES],
        metavar="CONFIG[+VARIANT]",
    )
    add("--records", type=Path, default=Path("docs/results"))
    add("--hardware", default="not stated", help="is written into the records")
    return parser.parse_intermixed_args()


def measure(args: argparse.Namespace, name: str, record: Path) -> None:
    from dialog_latent.training.pipeline import evaluate

    archive, variant = experiments.train(args, name), name.partition("+")[2]
    folder, is_borrowed = archive.parent, variant in experiments.EVALUATED_VARIANTS
    replies = folder / f"{variant if is_borrowed else 'replies'}.jsonl"
    if not replies.exists():
        evaluate(experiments.open_variant(archive, name), f"{args.data}#test", replies)
    command = ["score", str(replies if is_borrowed else folder), "--record", str(record)]
    command += ["--name", name, "--hardware", args.hardware]
    command += [
        "--cleaning",
        experiments.CLEANING[args.corpus],
        "--pretrained-lm",
        DEFAULT_PRETRAINED_LM,
    ]
    command += ["--train", args.data] if args.data else ["--corpus", args.corpus]
    history = read_json(folder / "metrics.json")
    if (
        name in experiments.BASELINES
        and "epoch" in history
        and history["epoch"] - history["best_epoch"] < SETTLED
    ):
        command.append("--stopped-early")
    if dialog_latent(command):
        raise SystemExit(1)


def main() -> None:
    args = parse_arguments()
    silence_libraries()
    load_plugin()
    records = args.records / args.corpus
    for name in args.configs:
        record = records / f"{name.replace('/', '_')}.json"
        if not record.exists():
            measure(args, name, record)
    published = [] if args.corpus == "sample" else ["--published", args.corpus]
    dialog_latent(["report", *map(str, sorted(records.glob("*.json"))), *published])


if __name__ == "__main__":
    main()
