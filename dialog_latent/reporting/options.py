"""The command-line options that `score` and `report` share."""

import argparse
from pathlib import Path

from dialog_latent.corpora.corpus import CORPORA, read_split
from dialog_latent.reporting.run import Evaluator
from dialog_latent.scoring.bleu import ORDERS
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.scoring.scorer import (
    DEFAULT_CLEANING,
    DEFAULT_ENCODER,
    DEFAULT_PRETRAINED_LM,
    FAMILIES,
)
from dialog_latent.text.cleaning import CLEANINGS


def add_scoring_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("scoring").add_argument
    add(
        "--cleaning",
        choices=list(CLEANINGS),
        help=f"default: the one the replies file names, or {DEFAULT_CLEANING}",
    )
    add(
        "--metrics",
        type=comma_separated,
        metavar="A,B",
        help=f"only these metric keys or families ({', '.join(FAMILIES)})",
    )
    add("--train", metavar="DATA", help="a corpus; its train split gives ppl and the random floor")
    add("--corpus", choices=CORPORA, help="in place of --train: the bundled or a downloaded corpus")
    add("--ngram-model", type=Path, metavar="FILE", help="an ARPA file or saved .npz, for ppl")
    add(
        "--encoder",
        default=DEFAULT_ENCODER,
        metavar="NAME_OR_FOLDER",
        help="the sentence encoder of relevance (default: %(default)s)",
    )
    add(
        "--pretrained-lm",
        metavar="NAME_OR_FOLDER",
        help=f"adds lm_ppl, under a model such as {DEFAULT_PRETRAINED_LM}",
    )
    add("--word-vectors", type=Path, metavar="FILE", help="adds the embedding_* scores")
    add("--bleu-order", type=int, choices=ORDERS, default=3, help="of paper BLEU (default: 3)")
    add("--bleu-end-token", action="store_true", help="paper BLEU counts an end token")
    add("--max-responses", type=_positive, metavar="N", help="score each context's first N replies")
    add("--no-floors", action="store_true", help="leave out the floors")
    add("--seed", type=_natural, default=0, help="of the floors and the bootstrap (default: 0)")


def evaluator(args: argparse.Namespace) -> Evaluator:
    has_train = args.train or args.corpus
    return Evaluator(
        cleaning=args.cleaning,
        train=read_split(args.corpus or "custom", args.train, "train") if has_train else (),
        language_model=NgramModel.from_file(args.ngram_model) if args.ngram_model else None,
        max_responses=args.max_responses,
        with_floors=not args.no_floors,
        seed=args.seed,
        names=args.metrics,
        encoder=args.encoder,
        pretrained_lm=args.pretrained_lm,
        word_vectors=args.word_vectors,
        bleu_order=args.bleu_order,
        bleu_end_token=args.bleu_end_token,
    )


def comma_separated(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _natural(text: str, minimum: int = 0) -> int:
    if not text.isdecimal() or int(text) < minimum:
        raise argparse.ArgumentTypeError(f"expected a whole number, {minimum} or more")
    return int(text)


def _positive(text: str) -> int:
    return _natural(text, 1)
