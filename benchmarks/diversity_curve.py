"""Writes unranked replies from latent codes and from token sampling, for a blind comparison.

    python benchmarks/diversity_curve.py RUN DATA -o curve
    dialog-latent rate make curve/*.jsonl -o study --rubric sense --raters 1

RUN is a `pretrained/cgan` model. Both ways use its language model and its `plausibility`, on
validation contexts. Each setting's Inter-2 is printed, and its first reply is an ordinary draw.
"""

import argparse
import json
import random
from pathlib import Path

import dialog_latent
from dialog_latent.corpora.corpus import read_split
from dialog_latent.corpora.dialog import pairs
from dialog_latent.corpora.overlap.seen import SeenText
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.scorer import Scorer

REPLIES, MOST_TURNS = 10, 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("run")
    parser.add_argument("data")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--contexts", type=int, default=100)
    parser.add_argument("--diversities", type=float, nargs="*", default=[0.5, 1.0])
    parser.add_argument("--temperatures", type=float, nargs="*", default=[0.5, 1.0])
    args = parser.parse_args()

    predictor = dialog_latent.load(args.run)
    from dialog_latent.decoding.strategies import Greedy, Nucleus

    seen = SeenText.from_dialogs(read_split("custom", args.data, "train"))
    found = pairs(read_split("custom", args.data, "validation"), MOST_TURNS + 1)
    unseen = [pair for pair in found if len(pair.context) <= MOST_TURNS and not seen.holds(pair)]
    chosen = random.Random(0).sample(unseen, args.contexts)
    contexts = [[turn.text for turn in pair.context] for pair in chosen]

    settings = {f"codes_{each}": (Greedy(), each) for each in args.diversities}
    settings |= {f"tokens_{each}": (Nucleus(1.0, each), 0.0) for each in args.temperatures}
    args.output.mkdir(parents=True, exist_ok=True)
    predictor._model.ranker = None
    for name, (strategy, diversity) in settings.items():
        predictor._model.strategy = strategy
        # A context's first code has no noise, so its reply is left out.
        replies = predictor.reply_batch(contexts, num_responses=REPLIES + 1, diversity=diversity)
        exchanges = [
            Exchange(context, [pair.references[0].text], own[1:])
            for context, pair, own in zip(contexts, chosen, replies, strict=True)
        ]
        lines = "".join(json.dumps(exchange.to_json()) + "\n" for exchange in exchanges)
        (args.output / f"{name}.jsonl").write_text(lines, encoding="utf-8")
        print(name, Scorer(names=["inter_2", "asl"]).score(exchanges).values, flush=True)


if __name__ == "__main__":
    main()
