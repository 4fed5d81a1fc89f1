"""Compares models on a sample of contexts, with checks that the results table lacks.

    python benchmarks/compare.py dailydialog cgan cgan+no_ranking --data PATH

With one name it compares that model with each of its ablations. A model is trained if it has no
run yet. Changes of relevance are from the first row, with half their paired 95% bootstrap interval.
"""

import argparse

import experiments
import numpy as np

from dialog_latent.commands.quiet import silence_libraries
from dialog_latent.corpora.corpus import read_split
from dialog_latent.corpora.dialog import utterances
from dialog_latent.installation import load_plugin
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.scorer import Scorer
from dialog_latent.scoring.statistics.bootstrap import paired_test
from dialog_latent.text.cleaning import get_cleaning

SECOND_ENCODER = "sentence-transformers/all-mpnet-base-v2"
ABLATIONS = [
    name
    for name in experiments.TRAINED_VARIANTS | experiments.EVALUATED_VARIANTS
    if name.startswith("no_")
]
KEYS = ["relevance", "inter_2", "intra_1", "asl", "lm_ppl_ratio"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    experiments.add_arguments(parser)
    add = parser.add_argument
    add("names", nargs="+", metavar="CONFIG[+VARIANT]")
    add("--split", choices=["validation", "test"], default="validation")
    add("--contexts", type=int, default=400)
    add("--confirmed", type=int, default=2, help="replies for the second encoder, of each context")
    return parser.parse_intermixed_args()


def exchanges_of(args: argparse.Namespace, name: str) -> list[Exchange]:
    archive = experiments.open_variant(experiments.train(args, name), name)
    model = archive.model.eval()
    found = archive.validation_dataset_reader.read(f"{args.data}#{args.split}")
    examples = [each["examples"] for each in found]
    examples = examples[:: max(1, len(examples) // args.contexts)][: args.contexts]
    for example in examples:
        example.index(model.vocab)
    replies = model.reply(examples, model.options)
    return [each.with_responses(own) for each, own in zip(examples, replies, strict=True)]


def main() -> None:
    args = parse_arguments()
    silence_libraries()
    load_plugin()
    names = args.names
    if len(names) == 1:
        names += [f"{names[0]}+{each}" for each in ABLATIONS]
    cleaning = experiments.CLEANING[args.corpus]
    tokenize = get_cleaning(cleaning).tokenize
    dialogs = read_split(args.corpus, args.data or None, "train")
    known = {tuple(tokenize(text)) for text in utterances(dialogs)}

    columns = [KEYS[0], "change", "second encoder", *KEYS[1:], "verbatim"]
    print("| | " + " | ".join(columns) + " |\n| --- |" + " ---: |" * len(columns))
    first = None
    for name in names:
        exchanges = exchanges_of(args, name)
        scores = Scorer(cleaning, names=KEYS).score(exchanges)
        first = first or scores
        change = paired_test(scores.statistics, first.statistics)["relevance"]
        gap = f"{change.difference:+.3f} ±{(change.high - change.low) / 2:.3f}"
        firsts = [each._replace(responses=each.responses[: args.confirmed]) for each in exchanges]
        second = Scorer(cleaning, names=["relevance"], encoder=SECOND_ENCODER).score(firsts)
        verbatim = [tuple(tokenize(r)) in known for each in exchanges for r in each.responses]
        cells = [f"{scores.values['relevance']:.3f}", gap, f"{second.values['relevance']:.3f}"]
        cells += [f"{scores.values[key]:.2f}" for key in KEYS[1:]]
        print(f"| {name} | {' | '.join(cells)} | {np.mean(verbatim):.0%} |", flush=True)


if __name__ == "__main__":
    main()
