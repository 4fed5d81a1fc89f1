"""Times training and replying in another checkout and in this one, on the bundled sample.

    git worktree add ../release COMMIT
    python benchmarks/against_release.py ../release

Both reply from the other checkout's archives, so that they write the same sentences.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from epochs import last_epoch
from timing import add_clock_option, run_apart, timed

CONFIGS = ["vae", "cgan", "baselines/hred", "baselines/seq2seq_mmi"]
_PROMPTS = Path(__file__).with_name("prompts.txt")
_REPEATS = 3


def measure(checkout: Path, runs: Path, archives: Path, size: str) -> tuple[float, dict]:
    sys.path.insert(0, str(checkout))
    import dialog_latent

    assert Path(dialog_latent.__file__).is_relative_to(checkout), dialog_latent.__file__
    overrides = {"trainer.num_epochs": 2}
    overrides |= {f"{r}dataset_reader.cleaning": "readable" for r in ("", "validation_")}
    seconds, prompts = {}, _PROMPTS.read_text(encoding="utf-8").splitlines()
    for config in CONFIGS:
        epoch = last_epoch(config, runs / config, overrides, size=size, vae=runs / "vae")
        seconds[f"`{config}`: an epoch's steps"] = epoch.training
        seconds[f"`{config}`: validation and checkpoint"] = epoch.closing
    for config in CONFIGS[1:]:
        model, requests = dialog_latent.load(archives / config), [{"context": p} for p in prompts]
        batches = [timed(model.predict_batch_json, requests)[0] for _ in range(_REPEATS)]
        singles = [timed(model.reply, prompt)[0] for prompt in prompts]
        seconds[f"`{config}`: replies to {len(prompts)} contexts at once"] = min(batches)
        seconds[f"`{config}`: replies to one context"] = statistics.median(singles)
    return sum(seconds.values()), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("release", type=Path, help="the other checkout")
    parser.add_argument("--size", default="small", help="as DIALOG_SIZE")
    add_clock_option(parser)
    args = parser.parse_args()
    os.environ["TQDM_DISABLE"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        theirs, ours = Path(folder, "theirs"), Path(folder, "ours")
        before = run_apart(measure, args.release.resolve(), theirs, theirs, args.size).output
        here = Path(__file__).resolve().parents[1]
        after = run_apart(measure, here, ours, theirs, args.size).output
    print("| work | release | this checkout | speed-up |\n| --- | ---: | ---: | ---: |")
    for work, old in before.items():
        print(f"| {work} | {old:.3g} s | {after[work]:.3g} s | {old / after[work]:.2f}x |")


if __name__ == "__main__":
    main()
