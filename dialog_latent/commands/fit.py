"""`dialog-latent fit`: from a corpus to a model that replies."""

import argparse
import itertools
import json
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dialog_latent import load
from dialog_latent.commands.quiet import silence_libraries
from dialog_latent.corpora.corpus import CORPORA, detect_corpus, load_corpus
from dialog_latent.corpora.dialog import digest, utterances
from dialog_latent.errors import UserError
from dialog_latent.files import atomic, read_json, write_json
from dialog_latent.installation import load_plugin
from dialog_latent.settings import find_config

SIZES = {"tiny": 0, "small": 1_200, "medium": 8_000, "large": 40_000}
"""The fewest training utterances for which each size of model and schedule is chosen."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", nargs="?", metavar="DATA", help="a file, folder or zip (default: the sample)")
    add("-s", "--serialization-dir", type=Path, required=True, metavar="DIR", help="the run folder")
    add("--corpus", choices=CORPORA, help="a public corpus, downloaded unless DATA is given")
    add("--size", choices=SIZES, help="of model and schedule (default: to suit the corpus)")
    add(
        "--configs",
        nargs=2,
        default=["vae", "cgan"],
        metavar=("STAGE1", "STAGE2"),
        help="files or packaged names, such as paper/vae paper/vae_am (default: vae cgan)",
    )
    add("--epochs", nargs=2, type=int, metavar=("STAGE1", "STAGE2"), help="the most to train")
    add("--prompt", action="append", help="show replies to this at the end; may be repeated")


def run(args: argparse.Namespace) -> None:
    silence_libraries()
    folder: Path = args.serialization_dir
    configs = [find_config(name) for name in args.configs]
    if args.epochs and min(args.epochs) < 1:
        raise UserError("--epochs must be at least 1")
    variables, digests = _choose_corpus(args)
    plan = {"data": digests, "size": variables["DIALOG_SIZE"]}
    plan |= {"configs": args.configs, "epochs": args.epochs}
    load_plugin()
    with _claim(folder, plan):
        if (folder / "model.tar.gz").exists():
            print(f"{folder} is already finished, and stays as it is.")
        else:
            _train_and_evaluate(folder, configs, variables, args.epochs)
    _show(folder, args.prompt)


def _choose_corpus(args: argparse.Namespace) -> tuple[dict[str, str], dict[str, str]]:
    """The configs' variables, and a digest of each split."""
    data = args.data or os.environ.get("DIALOG_DATA", "")
    name = args.corpus or os.environ.get("DIALOG_CORPUS")
    name = name or (detect_corpus(data) if data else "sample")
    if name == "sample" and data:
        raise UserError(f"the sample corpus is bundled, so {data} would be ignored")
    corpus = load_corpus(name, data or None)
    count = sum(1 for _ in utterances(corpus.splits["train"]))
    fitting = [size for size, fewest in SIZES.items() if count >= fewest][-1]
    size = args.size or os.environ.get("DIALOG_SIZE") or fitting
    counts = ", ".join(f"{len(dialogs):,} {split}" for split, dialogs in corpus.splits.items())
    print(f"Dialogs: {counts}. Model size: {size}.", flush=True)
    for note in corpus.notes:
        print(f"  {note}", flush=True)
    variables = {"DIALOG_CORPUS": name, "DIALOG_SIZE": size}
    variables["DIALOG_DATA"] = data and os.path.abspath(data)
    return variables, {split: digest(dialogs) for split, dialogs in corpus.splits.items()}


@contextmanager
def _claim(folder: Path, plan: dict[str, Any]) -> Iterator[None]:
    """Holds a folder that is new, empty, or an earlier start of this very plan."""
    record = folder / "fit.json"
    if folder.exists() and not record.exists() and not all(map(_is_ours, folder.iterdir())):
        raise UserError(f"{folder} holds other files: choose a new folder with -s")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".fit.lock").acquire(timeout=0)
    except Timeout:
        raise UserError(f"another fit is running in {folder}") from None
    with lock:
        for leftover in folder.glob(".partial-*"):
            leftover.unlink()
        if not record.exists():
            write_json(record, plan)
        if changed := [key for key, value in read_json(record).items() if plan[key] != value]:
            raise UserError(
                f"{folder} holds a run with other {' and '.join(changed)}: choose a new folder"
            )
        yield


def _is_ours(entry: Path) -> bool:
    return entry.name == ".fit.lock" or entry.match(".partial-*-fit.json")


def _train_and_evaluate(
    folder: Path, configs: list[Path], variables: dict[str, str], epochs: list[int] | None
) -> None:
    from allennlp.common import Params

    from dialog_latent.archives.opening import open_archive
    from dialog_latent.hardware import default_cuda_device
    from dialog_latent.training import pipeline

    variables = {**variables, "DIALOG_VAE": str(folder.resolve() / "stage1" / "model.tar.gz")}
    for stage, config in enumerate(configs, 1):
        overrides = {"trainer.num_epochs": epochs[stage - 1]} if epochs else {}
        params = Params.from_file(config, overrides, variables)
        trained = pipeline.train_to_the_end(params, folder / f"stage{stage}", f"Stage {stage} of 2")

    print("Evaluating on the test split.", flush=True)
    # An archive cannot be trusted to name files or models for metrics, but the config can.
    scoring = {"model.metrics": read_json(trained.with_name("config.json"))["model"].get("metrics")}
    archive = open_archive(trained, default_cuda_device(), scoring)
    test_data = f"{variables['DIALOG_DATA']}#test"
    metrics = pipeline.evaluate(archive, test_data, folder / "replies.jsonl")
    write_json(folder / "test_metrics.json", metrics)
    # The archive goes last: it marks the run as finished.
    for source in (*trained.parent.glob("metrics*.json"), trained.parent / "config.json", trained):
        with atomic(folder / source.name) as partial:
            shutil.copyfile(source, partial)
    trained.unlink()


def _show(folder: Path, prompts: list[str] | None) -> None:
    metrics = read_json(folder / "test_metrics.json")
    missing, signature = metrics.pop("missing"), metrics.pop("signature")
    print("\nTest metrics")
    for key, value in metrics.items():
        print(f"  {key:<18}{value:9.3f}")
    for key, reason in missing.items():
        print(f"  {key:<18}  missing: {reason}")
    print(f"  signature: {signature}")

    if prompts:
        predictor = load(folder)
        shown = [(prompt, predictor.reply(prompt, num_responses=3)) for prompt in prompts]
    else:
        with (folder / "replies.jsonl").open(encoding="utf-8") as file:
            lines = [json.loads(line) for line in itertools.islice(file, 0, 50, 10)]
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
