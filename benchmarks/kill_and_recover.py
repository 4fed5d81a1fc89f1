"""Kills `fit` at random moments, runs it again, and compares the weights with an unbroken run's.

    python benchmarks/kill_and_recover.py --kills 20

Every other kill is aimed at a moment when a file is being saved. It needs a POSIX system.
The corpus is the sample, unless DIALOG_DATA names another.
"""

import argparse
import json
import multiprocessing
import os
import random
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import torch

from dialog_latent.commands.main import main as dialog_latent

OVERRIDES = {
    "trainer.checkpointer.save_every_num_batches": 25,
    "model.metrics.names": ["bleu"],
    "model.replies.num_responses": 1,
}


def fit(folder: Path) -> None:
    options = [
        "--size",
        "tiny",
        "--epochs",
        "3",
        "--cuda-device",
        "-1",
        "-o",
        json.dumps(OVERRIDES),
    ]
    with open(os.devnull, "w") as sys.stdout:
        sys.exit(dialog_latent(["fit", "-s", str(folder), "--configs", "vae", "cgan", *options]))


def start(folder: Path) -> multiprocessing.Process:
    process = multiprocessing.get_context("forkserver").Process(target=fit, args=(folder,))
    process.start()
    return process


def finish(folder: Path) -> dict[str, torch.Tensor]:
    process = start(folder)
    process.join()
    if process.exitcode:
        raise SystemExit(f"fit failed in {folder}")
    with tarfile.open(folder / "model.tar.gz") as archive:
        return torch.load(archive.extractfile("weights.th"), weights_only=True)


def being_saved(folder: Path) -> list[str]:
    return [name for _, _, names in os.walk(folder) for name in names if ".partial" in name]


def kill(folder: Path, delay: float, while_saving: bool) -> str:
    """Returns where the run had got to."""
    process = start(folder)
    process.join(delay)
    while while_saving and process.is_alive() and not being_saved(folder):
        time.sleep(0.0002)
    process.kill()
    process.join()
    marks = sorted([*folder.glob("*/model_state_*"), *folder.glob("*/finished")])
    reached = marks[-1].relative_to(folder) if marks else "no checkpoint"
    if (folder / "model.tar.gz").exists():
        reached = "the end"
    return ", saving ".join([str(reached), *(n.split("-", 2)[2] for n in being_saved(folder))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    moments = random.Random(args.seed)
    # Each run starts from a process that has already imported everything.
    os.environ.update(ALLENNLP_LOG_LEVEL="WARNING", TQDM_DISABLE="1", HF_HUB_OFFLINE="1")
    multiprocessing.set_forkserver_preload(["dialog_latent.plugin"])
    with tempfile.TemporaryDirectory() as root:
        unbroken = finish(Path(root, "unbroken"))
        duration = Path(root, "unbroken/model.tar.gz").stat().st_mtime
        duration -= Path(root, "unbroken/fit.json").stat().st_mtime
        failures = 0
        for number in range(args.kills):
            folder, delay = (
                Path(root, str(number)),
                duration * (number + moments.random()) / args.kills,
            )
            where = kill(folder, delay, while_saving=number % 2 == 1)
            recovered = finish(folder)
            same = all(value.equal(recovered[name]) for name, value in unbroken.items())
            failures += not same
            print(
                f"killed after {delay:.2f} s, at {where}: {'same' if same else 'DIFFERENT'}",
                flush=True,
            )
    print(f"{args.kills - failures} of {args.kills} recoveries match the unbroken run")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
