"""Times each way of using dialog_latent, on a small input and a large one, start-up included.

    python benchmarks/interfaces.py DATA --runs runs/dailydialog

It needs the paper/vae_am folder that docs/speed.md names. `--scaling` instead trains on DailyDialog
and on ten times it.
"""

import argparse
import json
import tempfile
from pathlib import Path

from timing import Timing, run_command

from dialog_latent.corpora.corpus import load_corpus

SMALL_VAE = {
    "vocabulary.max_vocab_size": 2000,
    "model.encoder.hidden_dim": 32,
    "model.decoder": {"hidden_dim": 32, "cutoffs": [200]},
}


def show(work: str, small: Timing, large: Timing | None = None) -> None:
    cells = [f"{t.seconds:.1f} s, {t.peak_gb:.2f} GB" if t else "" for t in (small, large)]
    print(f"| {work} | {' | '.join(cells)} |", flush=True)


def interfaces(data: str, runs: Path, folder: Path) -> None:
    show("`--help`", run_command(["--help"]))
    sample = Path(__file__).parents[1] / "dialog_latent/corpora/sample"
    show(
        "`inspect`: the sample; DailyDialog", *(run_command(["inspect", d]) for d in (sample, data))
    )

    archive, replies = runs / "paper/vae_am/model.tar.gz", runs / "paper/vae_am/replies.jsonl"
    lines = replies.read_text(encoding="utf-8").splitlines(keepends=True)
    few = folder / "few.jsonl"
    few.write_text("".join(lines[:10]), encoding="utf-8")
    without = ["--metrics", "paper_bleu,bleu,diversity,keyword_relevance,echo"]
    for name, options in [("`score`", []), ("`score` without `relevance`", without)]:
        show(name, *(run_command(["score", file, *options]) for file in (few, replies)))
    tests = few, f"{data}#test"
    show("`evaluate`", *(run_command(["evaluate", archive, test]) for test in tests))
    for size in (1, 256):
        options = ["--batch-size", size, "--silent", "--output-file", folder / "out.jsonl"]
        timings = (run_command(["predict", archive, file, *options]) for file in (few, replies))
        show(f"`predict --batch-size {size}`", *timings)


def scaling(data: str, folder: Path) -> None:
    """One epoch of each stage with a very small model, so that the corpus is the main cost."""
    splits = load_corpus("dailydialog", data).splits
    results: dict[str, list[Timing]] = {"vae": [], "cgan": []}
    for copies in (1, 10):
        corpus = folder / f"corpus{copies}"
        corpus.mkdir()
        for split, dialogs in splits.items():
            with (corpus / f"{split}.jsonl").open("w") as file:
                for copy in range(copies if split == "train" else 1):
                    for dialog in dialogs:  # A word for each copy keeps its turns distinct.
                        turns = [f"{turn.text} copy{copy}" for turn in dialog.turns]
                        print(json.dumps({"turns": turns}), file=file)
        for stage, timings in results.items():
            settings = {"trainer.num_epochs": 1, "data_loader.batch_size": 256}
            overrides = json.dumps(settings | (SMALL_VAE if stage == "vae" else {}))
            command = ["train", stage, "-s", folder / f"{stage}{copies}", "-o", overrides]
            vae = folder / f"vae{copies}/model.tar.gz"
            timings.append(run_command(command, data=corpus, size="tiny", vae=vae))
    for stage, timings in results.items():
        show(f"`train {stage}`: DailyDialog; ten times it", *timings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", help="DailyDialog")
    parser.add_argument("--runs", type=Path, default=Path("runs/dailydialog"))
    parser.add_argument("--scaling", action="store_true")
    args = parser.parse_args()
    print("| command | small | large |\n| --- | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        if args.scaling:
            scaling(args.data, Path(folder))
        else:
            interfaces(args.data, args.runs, Path(folder))


if __name__ == "__main__":
    main()
