"""Times plain PyTorch and dialog_latent in turn on DailyDialog, and prints the ratios.

    python benchmarks/speed.py DATA --runs runs/dailydialog

It needs the paper/vae_am, cgan and pretrained/cgan runs of `results.py`, because the time we take
to decode depends on how long the replies are. DIALOG_PRECISION=float32 times the float32 path.
"""

import argparse
import json
import re
import statistics
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import plain_jobs
from timing import Timing, run_apart, run_command, timed

from dialog_latent import load
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.scorer import Scorer

Row = tuple[str, Timing, Timing, float | None]
"""The work, the baseline, ours, and our start-up seconds."""


def last_epoch(
    args: argparse.Namespace, config: str, epochs: int, overrides: dict
) -> tuple[Timing, float]:
    """With its validation and checkpoint. The output is the run's metrics."""
    overrides = json.dumps({"trainer.num_epochs": epochs, **overrides})
    vae = args.runs / "paper/vae/model.tar.gz"
    with tempfile.TemporaryDirectory() as folder:
        command = ["train", config, "-s", folder, "-o", overrides]
        run = run_command(command, corpus="dailydialog", data=args.data, vae=vae)
        metrics = json.loads(Path(folder, "metrics.json").read_text())
        log = Path(folder, "out.log").read_text().splitlines()
    starts, validations, ends = (
        [
            datetime.strptime(line[:23], "%Y-%m-%d %H:%M:%S,%f")
            for line in log
            if re.search(mark, line)
        ]
        for mark in (r"- Epoch \d+/", "- Validating", "- Epoch duration")
    )
    metrics["validation_seconds"] = (ends[-1] - validations[-1]).total_seconds()
    outside = run.seconds - (ends[-1] - starts[0]).total_seconds()
    return Timing((ends[-1] - starts[-1]).total_seconds(), run.peak_gb, metrics), outside


def vae_rows(args: argparse.Namespace) -> Iterator[Row]:
    # Page faults cost the baseline much, and differ between machines, so it also runs without them.
    baseline, tuned = (
        run_apart(plain_jobs.vae_epoch, args.data, args.stride, each) for each in (False, True)
    )
    if args.stride == 1:
        print(f"(validation loss, plain: {baseline.output:.2f})")
    # The recommended softmax on the paper's words and objective, so that the losses compare.
    adaptive = {"model.decoder.cutoffs": [2000, 6000]}
    for row, name, overrides in [
        ("adaptive", "adaptive softmax", adaptive),
        ("full", "paper/vae", {}),
    ]:
        if row in args.rows:
            ours, start_up = last_epoch(args, "paper/vae", 1, overrides)
            losses = {
                k: round(ours.output[f"validation_{k}"], 2) for k in ("objective", "nll", "kl")
            }
            print(f"(validation, {name}: {losses})")
            yield f"VAE epoch, {name}", baseline, ours, start_up
            yield "the same, with our allocator settings for the baseline too", tuned, ours, None


def gan_rows(args: argparse.Namespace) -> Iterator[Row]:
    baseline = run_apart(plain_jobs.gan_epoch, args.data, args.stride)
    ours, start_up = last_epoch(args, "paper/vae_am", 2, {})
    training = ours._replace(seconds=ours.seconds - ours.output["validation_seconds"])
    yield "GAN epoch, after the first", baseline, training, start_up
    yield "the same, with validation and checkpoint on our side only", baseline, ours, None


def reply_rows(args: argparse.Namespace) -> Iterator[Row]:
    queries = [line["context"][-1] for line in test_lines(args)]
    baseline = run_apart(plain_jobs.many_replies, args.data, queries, args.stride)
    paper = args.runs / "paper/vae_am/model.tar.gz"
    ours = run_apart(predict_file, paper, queries)
    yield f"10 replies each for {len(queries):,} contexts", baseline, ours, ours.output

    baseline = run_apart(plain_jobs.one_context, args.data, queries[::80])
    for name in ("paper/vae_am", "cgan", "pretrained/cgan"):
        ours = run_apart(one_context, args.runs / name, queries[::80])
        yield f"10 replies for one context, {name}", baseline, ours, ours.output


def predict_file(archive: Path, queries: list[str]) -> tuple[float, float]:
    """`dialog-latent predict` on the queries, less the same command on no queries."""
    from dialog_latent.commands.main import main

    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        command = ["predict", str(archive), str(source), "--output-file", str(output)]
        command += ["--batch-size", "256", "--silent"]
        source.touch()
        start_up, loading = (timed(main, command)[0] for _ in range(2))
        source.write_text("".join(json.dumps({"context": query}) + "\n" for query in queries))
        return timed(main, command)[0] - loading, start_up


def one_context(archive: Path, queries: list[str]) -> tuple[float, float]:
    start_up, model = timed(load, archive)
    return statistics.median(timed(model.reply, query)[0] for query in queries), start_up


def score_rows(args: argparse.Namespace) -> Iterator[Row]:
    lines = test_lines(args)
    baseline, ours = run_apart(plain_jobs.scores, lines), run_apart(scores, lines)
    equal = [k for k, value in baseline.output.items() if abs(value - ours.output[k]) < 1e-9]
    print(f"(scores equal to the baseline's: {', '.join(equal)})")
    count = sum(len(line["responses"]) for line in lines)
    yield f"paper BLEU and diversity of {count:,} replies", baseline, ours, None


def scores(lines: list[dict]) -> tuple[float, dict[str, float]]:
    exchanges = [Exchange(*(line[key] for key in Exchange._fields)) for line in lines]
    seconds, result = timed(Scorer("paper", names=["paper_bleu", "diversity"]).score, exchanges)
    return seconds, result.values


def test_lines(args: argparse.Namespace) -> list[dict]:
    text = (args.runs / "paper/vae_am/replies.jsonl").read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()]


def main() -> None:
    jobs = {"adaptive": vae_rows, "full": vae_rows, "gan": gan_rows}
    jobs |= {"reply": reply_rows, "score": score_rows}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", help="DailyDialog")
    parser.add_argument("--runs", type=Path, default=Path("runs/dailydialog"))
    parser.add_argument("--rows", nargs="+", choices=jobs, default=list(jobs))
    parser.add_argument(
        "--stride", type=int, default=16, help="the baseline does one batch in this many (1: all)"
    )
    args = parser.parse_args()
    print("| work | plain | ours | ratio | start-up | peak memory, plain / ours |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for job in dict.fromkeys(jobs[row] for row in args.rows):
        for work, plain, ours, start_up in job(args):
            cells = [work, f"{plain.seconds:.3g} s", f"{ours.seconds:.3g} s"]
            cells += [
                f"{plain.seconds / ours.seconds:.1f}x",
                f"{start_up:.1f} s" if start_up else "",
            ]
            cells += [f"{plain.peak_gb:.1f} / {ours.peak_gb:.1f} GB"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
