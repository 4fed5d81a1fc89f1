"""`dialog-latent judge`: fits the judge behind `coherence` to a corpus."""

import argparse
from pathlib import Path

from dialog_latent.commands import corpus_arguments
from dialog_latent.corpora.corpus import SEED, load_corpus
from dialog_latent.errors import UserError

MIN_CONTEXTS = 20
CHECKED_CONTEXTS = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="a file, folder or zip of dialogs")
    add("-s", "--serialization-dir", type=Path, required=True, metavar="DIR", help="a new folder")
    add("--contexts", type=int, default=300, metavar="N", help="to fit on (default: %(default)s)")
    add("--language-model", metavar="NAME_OR_FOLDER", help="a causal model of your language")
    add("--encoder", metavar="NAME_OR_FOLDER", help="a sentence encoder of your language")
    add("--ratings", nargs="+", default=[], metavar="FILE", help="people's ratings, to fit too")
    add("--seed", type=int, default=SEED, metavar="N")
    add("--cuda-device", type=int, metavar="N", help="-1 is the CPU (default: a GPU if any)")
    corpus_arguments.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    # scikit-learn would slow down --help.
    from dialog_latent.scoring.coherence.features import ENCODER, LANGUAGE_MODEL, Features
    from dialog_latent.scoring.coherence.fitting import win_rates
    from dialog_latent.scoring.coherence.from_corpus import learn_judge
    from dialog_latent.scoring.coherence.negatives import contrasts
    from dialog_latent.scoring.coherence.ratings import read_ratings
    from dialog_latent.scoring.metric import Unavailable

    folder = args.serialization_dir
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder}: already holds something; name a new or empty folder")
    if args.contexts < MIN_CONTEXTS:
        raise UserError(f"--contexts must be at least {MIN_CONTEXTS}")
    if not 0 <= args.seed < 2**32:
        raise UserError("--seed must be from 0 to 4294967295")
    ratings = [read_ratings(path) for path in args.ratings]
    corpus = load_corpus("custom", args.data, options=corpus_arguments.read_options(args))
    if "train" not in corpus.splits:
        raise UserError(f"{args.data}: has no train split")
    print(*corpus.notes, sep="\n")
    folder.mkdir(parents=True, exist_ok=True)

    models = _locate(args.language_model or LANGUAGE_MODEL), _locate(args.encoder or ENCODER)
    features = Features(*models, cuda_device=args.cuda_device)
    try:
        judge = learn_judge(corpus.splits["train"], features, args.contexts, ratings, args.seed)
    except Unavailable as reason:
        raise UserError(str(reason)) from reason
    judge.save(folder)
    print(f"Saved. Use it with: dialog-latent score REPLIES --judge {folder}")

    count = min(args.contexts, CHECKED_CONTEXTS)
    held_out = contrasts(corpus.splits["validation"], count, args.seed)
    print(f"On {len(held_out)} validation contexts, the true reply beats (chance is 50%):")
    for kind, rate in win_rates(judge, held_out).items():
        print(f"  {kind:<16}{rate:>5.0%}")


def _locate(model: str) -> str:
    """A folder's full path, so that the judge works from any directory; or a hub name as it is."""
    path = Path(model).expanduser()
    return str(path.resolve()) if path.is_dir() else model
