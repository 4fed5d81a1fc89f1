"""Trains and scores the configs of the results table, and prints it. Run it again to carry on.

    python benchmarks/results.py dailydialog --data PATH [CONFIG ...]

Runs go to runs/CORPUS/CONFIG, and their records to docs/results/CORPUS. A config that has a
record is skipped; delete the record and its run folder to measure it anew.
"""

import argparse
from pathlib import Path

from dialog_latent.commands.main import main as dialog_latent
from dialog_latent.commands.quiet import silence_libraries
from dialog_latent.files import read_json
from dialog_latent.installation import load_plugin
from dialog_latent.settings import config_folder, find_config

PAPER = ["paper/vae_m", "paper/vae_a", "paper/vae_am", "paper/vae_am_multi_turn"]
BASELINES = sorted(f"baselines/{p.stem}" for p in (config_folder() / "baselines").glob("*.jsonnet"))
VARIANTS = {
    "shuffled_history": {"validation_dataset_reader.shuffle_history": True},
    "no_history": {"validation_dataset_reader.max_turns": 1},
    "length_matched": {"model.replies": {"min_length": 14}},
}
"""CONFIG+VARIANT evaluates CONFIG's model with these overrides."""
PAPER += [f"paper/vae_am_multi_turn+{each}_history" for each in ("shuffled", "no")]
PAPER += ["paper/vae_am+length_matched"]
CLEANING = {"dailydialog": "paper", "switchboard": "wordpunct", "sample": "paper"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("corpus", choices=CLEANING)
    add("configs", nargs="*", default=[*PAPER, "cgan", *BASELINES], metavar="CONFIG")
    add("--data", default="", help="a local copy of the corpus")
    add("--minutes", type=float, default=20, help="each baseline's training time (default: 20)")
    add("--runs", type=Path, default=Path("runs"))
    add("--records", type=Path, default=Path("docs/results"))
    add("--hardware", default="not stated", help="is written into the records")
    return parser.parse_intermixed_args()


def train(args: argparse.Namespace, name: str) -> Path:
    from allennlp.common import Params

    from dialog_latent.training.pipeline import train_to_the_end

    variables = {"DIALOG_CORPUS": args.corpus, "DIALOG_DATA": args.data}
    stage_one = Path(name).with_name("vae").as_posix()
    if name not in BASELINES and name != stage_one:
        variables["DIALOG_VAE"] = str(train(args, stage_one))
    params = Params.from_file(find_config(name), ext_vars=variables)
    if name in BASELINES and "callbacks" in (trainer := params.params["trainer"]):
        trainer["callbacks"].append({"type": "time_limit", "minutes": args.minutes})
        trainer.update(num_epochs=1000, patience=1000)
    return train_to_the_end(params, args.runs / args.corpus / name, name)


def measure(args: argparse.Namespace, name: str, record: Path) -> None:
    from dialog_latent.hardware import default_cuda_device
    from dialog_latent.models.archive import open_archive
    from dialog_latent.training.pipeline import evaluate

    config, _, variant = name.partition("+")
    archive = train(args, config)
    folder = archive.parent
    replies = folder / f"{variant or 'replies'}.jsonl"
    if not replies.exists():
        overrides = {"model.metrics": {"names": ["asl"]}, **(VARIANTS[variant] if variant else {})}
        opened = open_archive(archive, default_cuda_device(), overrides)
        evaluate(opened, f"{args.data}#test", replies)
    command = [
        "score",
        str(replies if variant else folder),
        "--record",
        str(record),
        "--name",
        name,
    ]
    command += ["--cleaning", CLEANING[args.corpus], "--hardware", args.hardware]
    command += ["--train", args.data] if args.data else ["--corpus", args.corpus]
    history = read_json(folder / "metrics.json")
    if name in BASELINES and "epoch" in history and history["epoch"] - history["best_epoch"] < 2:
        command.append("--stopped-early")  # It was still improving.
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
