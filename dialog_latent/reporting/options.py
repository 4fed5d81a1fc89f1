"""The command-line options that `score`, `report` and `compare` share."""

import argparse
from pathlib import Path
from typing import Any

from dialog_latent.corpora.corpus import CORPORA, read_split
from dialog_latent.corpora.options import ReadOptions
from dialog_latent.reporting.run import Evaluator
from dialog_latent.scoring import registry
from dialog_latent.scoring.choice import DEFAULTS
from dialog_latent.scoring.metrics.bleu import ORDERS
from dialog_latent.scoring.metrics.fluency import DEFAULT_PRETRAINED_LM
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.scoring.scorer import DEFAULT_CLEANING
from dialog_latent.text.cleaning import CLEANINGS


def add_metric_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("metrics").add_argument
    add(
        "--cleaning",
        choices=list(CLEANINGS),
        help=f"default: the one the replies file names, or {DEFAULT_CLEANING}",
    )
    add(
        "--metrics",
        type=comma_separated,
        metavar="A,B",
        help=f"only these metrics or their keys ({', '.join([DEFAULTS, *registry.metrics()])})",
    )
    add("--language", type=_language, metavar="CODE", help="such as en or de (default: detected)")
    model = "NAME_OR_FOLDER"
    add("--judge", metavar="FOLDER", help="for coherence, from `judge` (default: the English one)")
    add("--encoder", metavar=model, help="the sentence encoder of relevance (default: by language)")
    add("--pretrained-lm", metavar=model, help=f"adds lm_ppl; for example {DEFAULT_PRETRAINED_LM}")
    add("--word-vectors", type=Path, metavar="FILE", help="adds the embedding_* scores")
    add("--bleu-order", type=int, choices=ORDERS, default=3, help="of paper BLEU (default: 3)")
    add("--bleu-end-token", action="store_true", help="paper BLEU counts an end token")


def add_scoring_arguments(parser: argparse.ArgumentParser) -> None:
    add_metric_arguments(parser)
    add = parser.add_argument_group("scoring").add_argument
    add("--train", metavar="DATA", help="a corpus; its train split gives ppl and the random floor")
    add("--corpus", choices=CORPORA, help="in place of --train: the bundled or a downloaded corpus")
    add("--ngram-model", type=Path, metavar="FILE", help="an ARPA file or saved .npz, for ppl")
    add("--max-responses", type=_positive, metavar="N", help="score each context's first N replies")
    add("--no-floors", action="store_true", help="leave out the floors")
    add("--seed", type=_natural, default=0, help="of the floors and the bootstrap (default: 0)")
    add("--cuda-device", type=int, metavar="N", help="-1 is the CPU (default: a GPU, if any)")


def scorer_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keywords of `Evaluator`, from `add_metric_arguments` and the command's `--cuda-device`."""
    same = ("cleaning", "language", "judge", "encoder", "pretrained_lm", "word_vectors")
    return {
        "names": args.metrics,
        "cuda_device": getattr(args, "cuda_device", None),
        **{name: getattr(args, name) for name in (*same, "bleu_order", "bleu_end_token")},
    }


def evaluator(args: argparse.Namespace, reading: ReadOptions | None = None) -> Evaluator:
    corpus = args.corpus or ("custom" if args.train else None)
    return Evaluator(
        train=read_split(corpus, args.train, "train", reading or ReadOptions()) if corpus else (),
        language_model=NgramModel.from_file(args.ngram_model) if args.ngram_model else None,
        max_responses=args.max_responses,
        with_floors=not args.no_floors,
        seed=args.seed,
        **scorer_options(args),
    )


def comma_separated(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _language(text: str) -> str:
    code = text.lower().replace("_", "-").partition("-")[0]
    if not code.isalpha() or len(code) != 2:
        raise argparse.ArgumentTypeError("expected a code of two letters, such as en or de")
    return code


def _natural(text: str, minimum: int = 0) -> int:
    if not text.isdecimal() or int(text) < minimum:
        raise argparse.ArgumentTypeError(f"expected a whole number, {minimum} or more")
    return int(text)


def _positive(text: str) -> int:
    return _natural(text, 1)
