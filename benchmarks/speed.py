"""Times plain PyTorch and dialog_latent in turn on DailyDialog, and prints the ratios.

    python benchmarks/speed.py DATA --rows adaptive
    python benchmarks/speed.py DATA --runs runs/dailydialog

The `adaptive` and `full` rows, of a VAE epoch, need only the data. The others need the folders of
`fit` that docs/speed.md names, because the time we take to decode depends on how long the replies
are. DIALOG_PRECISION=float32 times the float32 path.
"""

import argparse
import json
import os
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import plain_jobs
from epochs import Epoch, last_epoch
from timing import Timing, add_clock_option, run_apart, timed

from dialog_latent import load
from dialog_latent.corpora.corpus import load_corpus
from dialog_latent.corpora.dialog import utterances
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.scorer import Scorer

Row = tuple[str, Timing, Timing, float | None]
"""The work, the baseline, ours, and our start-up seconds."""


def vae_epoch(data: str, stride: int, overrides: dict) -> tuple[float, None]:
    """Trains on one utterance in `stride` with the whole vocabulary, and scales that by tokens.
    Validation and the checkpoint are whole. The epoch before it warms up.
    """
    from allennlp.data import Vocabulary

    splits = load_corpus("dailydialog", data).splits
    sentences = [plain_jobs.tokenize(text) for text in utterances(splits["train"])]
    count = len(sentences) // stride
    scale = sum(len(s) + 1 for s in sentences) / sum(len(s) + 1 for s in sentences[:count])
    with tempfile.TemporaryDirectory() as folder:
        words = Counter(word for sentence in sentences for word in sentence)
        Vocabulary({"tokens": words}).save_to_files(f"{folder}/words")
        overrides = overrides | {
            "vocabulary": {"type": "from_files", "directory": f"{folder}/words"},
            "dataset_reader.max_instances": count,
            "trainer.num_epochs": 2,
        }
        run = Path(folder, "run")
        epoch = last_epoch("paper/vae", run, overrides, corpus="dailydialog", data=data)
    return scale * epoch.training + epoch.closing, None


def vae_rows(args: argparse.Namespace) -> Iterator[Row]:
    # Page faults cost the baseline much, and differ between machines, so it also runs without them.
    baseline, tuned = (
        run_apart(plain_jobs.vae_epoch, args.data, args.stride, each) for each in (False, True)
    )
    # The softmax of `vae` on the paper's words and objective, so that the losses compare.
    adaptive = {"model.decoder.cutoffs": [2000, 6000]}
    for row, name, overrides in [
        ("adaptive", "adaptive softmax", adaptive),
        ("full", "paper/vae", {}),
    ]:
        if row in args.rows:
            ours = run_apart(vae_epoch, args.data, args.stride, overrides)
            yield f"VAE epoch, {name}", baseline, ours, None
            yield "the same, with our allocator settings for the baseline too", tuned, ours, None


def gan_epoch(data: str, vae: Path) -> tuple[float, Epoch]:
    with tempfile.TemporaryDirectory() as folder:
        variables = {"corpus": "dailydialog", "data": data, "vae": vae}
        epoch = last_epoch("paper/vae_am", Path(folder), {"trainer.num_epochs": 2}, **variables)
    return epoch.training, epoch


def gan_rows(args: argparse.Namespace) -> Iterator[Row]:
    baseline = run_apart(plain_jobs.gan_epoch, args.data, args.stride)
    ours = run_apart(gan_epoch, args.data, args.runs / "paper/vae_am/stage1/model.tar.gz")
    whole = ours.seconds + ours.output.closing
    yield "GAN epoch, after the first", baseline, ours, ours.output.whole_run - 2 * whole
    work = "the same, with validation and checkpoint on our side only"
    yield work, baseline, ours._replace(seconds=whole), None


def reply_rows(args: argparse.Namespace) -> Iterator[Row]:
    queries = [line["context"][-1] for line in test_lines(args)]
    baseline = run_apart(plain_jobs.many_replies, args.data, queries, args.stride)
    paper = args.runs / "paper/vae_am/model.tar.gz"
    ours = run_apart(predict_file, paper, queries)
    yield f"10 replies each for {len(queries):,} contexts", baseline, ours, ours.output

    baseline = run_apart(plain_jobs.one_context, args.data, queries[::80])
    for name in ("paper/vae_am", "cgan"):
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
    exchanges = [Exchange(line["context"], line["references"], line["responses"]) for line in lines]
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
        "--stride", type=int, default=24, help="long jobs do one batch in this many (1: all)"
    )
    add_clock_option(parser)
    args = parser.parse_args()
    os.environ["TQDM_DISABLE"] = "1"
    print("| work | plain | ours | ratio | start-up | peak memory, plain / ours |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for job in dict.fromkeys(jobs[row] for row in args.rows):
        for work, plain, ours, start_up in job(args):
            cells = [work, f"{plain.seconds:.4g} s", f"{ours.seconds:.4g} s"]
            cells += [
                f"{plain.seconds / ours.seconds:.1f}x",
                f"{start_up:.1f} s" if start_up else "",
            ]
            cells += [f"{plain.peak_gb:.1f} / {ours.peak_gb:.1f} GB"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
