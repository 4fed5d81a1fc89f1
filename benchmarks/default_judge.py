"""Fits the numbers of the default judge. docs/coherence.md gives the command and its data."""

import argparse
from pathlib import Path

from scipy.stats import spearmanr

from dialog_latent.corpora.corpus import load_corpus
from dialog_latent.scoring.coherence.features import Features
from dialog_latent.scoring.coherence.fitting import Preferences, fit_judge, fit_weights
from dialog_latent.scoring.coherence.judge import DEFAULT_FOLDER
from dialog_latent.scoring.coherence.negatives import contrasts
from dialog_latent.scoring.coherence.ratings import read_ratings
from dialog_latent.scoring.language import ENGLISH

CONTEXTS = 80
SEED = 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", required=True, metavar="DATA")
    parser.add_argument("--ratings", nargs="+", required=True, type=Path, metavar="FILE")
    parser.add_argument("-s", "--folder", type=Path, default=DEFAULT_FOLDER)
    args = parser.parse_args()

    features = Features()
    rated = [read_ratings(path) for path in args.ratings]
    corpora = [load_corpus("custom", path).splits["train"] for path in args.corpora]
    made = [Preferences.of_contrasts(features, contrasts(each, CONTEXTS, SEED)) for each in corpora]
    ratings = [Preferences.of_ratings(features, each, SEED) for each in rated]
    fit_judge(features, made, ratings, ENGLISH).save(args.folder)

    print("Spearman correlation on each rated file, with weights fitted without it:")
    for index, path in enumerate(args.ratings):
        weights = fit_weights([*made, *ratings[:index], *ratings[index + 1 :]])
        people = [each.score for each in rated[index]]
        print(f"{spearmanr(ratings[index].table @ weights, people)[0]:.3f}  {path.name}")


if __name__ == "__main__":
    main()
