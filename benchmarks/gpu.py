"""Checks and times both stages on a GPU, in under ten minutes.

    python benchmarks/gpu.py [DATA] [--corpus dailydialog] [--cuda-device 0]

It needs a checkout, and pytest. It fails if a GPU test does, or if the GPU and the CPU disagree.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

import dialog_latent
from dialog_latent.commands.quiet import silence_libraries
from dialog_latent.files import read_json
from dialog_latent.hardware import resolve_cuda_device, training_dtype

ROOT = Path(__file__).resolve().parents[1]
TEST_MINUTES, TRAINING_MINUTES, EPOCHS = 4, 3, 3
PROMPTS = (ROOT / "benchmarks" / "prompts.txt").read_text(encoding="utf-8").splitlines()
MOST_DISAGREEMENT = 0.05
"""Between the GPU's and the CPU's score of a reply, as a share of it. The CPU may use int8."""


def tests_pass(device: int) -> bool:
    """The tests use the first GPU that they can see."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    only = {"CUDA_VISIBLE_DEVICES": visible.split(",")[device] if visible else str(device)}
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "tests/gpu", "-k", "real"]
    try:
        done = subprocess.run(command, cwd=ROOT, env=os.environ | only, timeout=60 * TEST_MINUTES)
    except subprocess.TimeoutExpired:
        print(f"\nThe tests were stopped after {TEST_MINUTES} minutes.")
        return False
    return done.returncode == 0


def train(args: argparse.Namespace, folder: Path, device: int) -> Any:
    model = dialog_latent.fit(
        args.data,
        folder,
        corpus=args.corpus,
        size=args.size,
        configs=["vae", "cgan"],
        epochs=EPOCHS,
        minutes=TRAINING_MINUTES,
        overrides={"stage2.model.metrics": {"names": ["keyword_relevance"]}},
        cuda_device=device,
    )
    for stage in (1, 2):
        metrics = read_json(folder / f"stage{stage}" / "metrics.json")
        print(
            f"Stage {stage}: {metrics['seconds_spent']:.1f} s for {metrics['epoch'] + 1} epochs "
            f"with validation; validation loss {metrics['validation_loss']:.2f}"
        )
    print(f"(Training stops after {TRAINING_MINUTES} minutes, which may cut an epoch short.)")
    return model


def time_replies(model: Any, name: str) -> None:
    model.reply(PROMPTS[0])  # The first call loads kernels.
    start = time.perf_counter()
    for prompt in PROMPTS:
        model.reply(prompt)
    middle = time.perf_counter()
    model.reply_batch(PROMPTS)
    alone, together = middle - start, time.perf_counter() - middle
    print(
        f"Ten replies on the {name}: {1000 * alone / len(PROMPTS):.1f} ms for a context alone, "
        f"{1000 * together / len(PROMPTS):.1f} ms for each in a batch of {len(PROMPTS)}"
    )


def agree(on_gpu: Any, on_cpu: Any) -> bool:
    ours, theirs = (np.array(each.score(PROMPTS[0], PROMPTS)) for each in (on_gpu, on_cpu))
    worst = np.abs(ours / theirs - 1).max()
    print(f"The GPU's scores of {len(PROMPTS)} replies are within {worst:.2%} of the CPU's")
    return bool(worst <= MOST_DISAGREEMENT)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Checks and times both stages on a GPU.")
    parser.add_argument("data", nargs="?", metavar="DATA", help="default: the bundled sample")
    parser.add_argument("--corpus", help="a public corpus, such as dailydialog")
    parser.add_argument("--size", default="large", help="of the models (default: large)")
    parser.add_argument("--cuda-device", type=int, metavar="N")
    parser.add_argument("--no-tests", action="store_true", help="skip the tests of every config")
    args = parser.parse_args(argv)
    silence_libraries()
    if (device := resolve_cuda_device(args.cuda_device)) == -1:
        raise dialog_latent.UserError("there is no GPU that torch can use")
    dtype = training_dtype(torch.device("cuda", device))
    print(f"{torch.cuda.get_device_name(device)}, torch {torch.__version__}, {dtype}", flush=True)

    passed = args.no_tests or tests_pass(device)
    with tempfile.TemporaryDirectory() as folder:
        on_gpu, on_cpu = train(args, Path(folder), device), dialog_latent.load(folder, -1)
    time_replies(on_gpu, "GPU")
    time_replies(on_cpu, "CPU")
    passed &= agree(on_gpu, on_cpu)
    print("Passed" if passed else "FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except dialog_latent.UserError as error:
        sys.exit(f"error: {error}")
