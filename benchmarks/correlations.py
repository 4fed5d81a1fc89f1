"""Every metric's Spearman correlation with people's ratings of single replies, as a table.

A rated file is JSON Lines with `context`, `response`, `score` and, if any, `reference`.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from scipy.stats import DegenerateDataWarning, bootstrap, spearmanr

from dialog_latent.errors import UserError
from dialog_latent.scoring import registry
from dialog_latent.scoring.coherence.ratings import Rated, read_ratings
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.replies_file import read_lines
from dialog_latent.scoring.scorer import Scorer

RESAMPLES = 1000


def correlations(scorer: Scorer, rated: list[Rated]) -> dict[str, tuple[float, np.ndarray]]:
    """By key, the correlation and its values on resampled replies, where the scores vary."""
    exchanges = [Exchange(each.context, each.references, [each.response]) for each in rated]
    people = np.array([each.score for each in rated])
    result = {}
    for key, scores in scorer.each_reply(exchanges).items():
        ours = np.array(scores, float)[:, 0]
        scored = np.isfinite(ours)
        if len(set(ours[scored])) > 1:
            both = ours[scored], people[scored]
            rng = np.random.default_rng(0)
            resampled = bootstrap(
                both,
                _spearman,
                n_resamples=RESAMPLES,
                paired=True,
                method="basic",
                random_state=rng,
            )
            result[key] = _spearman(*both), resampled.bootstrap_distribution
    return result


def _spearman(ours: np.ndarray, people: np.ndarray) -> float:
    return spearmanr(ours, people)[0]


def ceiling(path: Path) -> float | None:
    """About what a perfect metric would reach: the root of the reliability of the raters' mean."""
    each = [line.get("ratings") or [] for _, line in read_lines(path)]
    if min(map(len, each)) < 2:
        return None
    noise = np.mean([np.var(ratings, ddof=1) / len(ratings) for ratings in each])
    return max(1 - noise / np.var(list(map(np.mean, each)), ddof=1), 0) ** 0.5


def table(names: list[str], files: list[dict[str, tuple[float, np.ndarray]]]) -> str:
    rows = [["metric", *names, "mean", "95% interval"], ["---", *["---:"] * (len(names) + 2)]]
    for key in dict.fromkeys(key for file in files for key in file):
        cells = [f"{file[key][0]:.3f}" if key in file else "" for file in files]
        summary = ["", ""]
        if all(cells):
            mean, resampled = (np.mean([file[key][i] for file in files], axis=0) for i in (0, 1))
            low, high = np.nanpercentile(resampled, [2.5, 97.5])
            summary = [f"{mean:.3f}", f"{low:.2f} to {high:.2f}"]
        rows.append([f"`{key}`", *cells, *summary])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--metrics", nargs="+", metavar="NAME", help="(default: all)")
    parser.add_argument("--judge", metavar="DIR", help="from `dialog-latent judge`")
    parser.add_argument("--pretrained-lm", metavar="NAME_OR_FOLDER")
    parser.add_argument("--word-vectors", metavar="FILE")
    args = parser.parse_args()

    warnings.simplefilter("ignore", DegenerateDataWarning)  # A resample's scores may all be equal.
    settings = {name: getattr(args, name) for name in ("judge", "pretrained_lm", "word_vectors")}
    try:
        rated = [read_ratings(path) for path in args.files]
        scorer = Scorer(names=args.metrics or list(registry.metrics()), **settings)
        files = [correlations(scorer, each) for each in rated]
    except (UserError, OSError) as error:
        raise SystemExit(f"error: {error}") from error
    print(table([path.name.split(".")[0] for path in args.files], files))
    for path in args.files:
        if (best := ceiling(path)) is not None:
            print(f"\nThe raters' noise in {path.name} allows about {best:.2f}.")
    if left_out := [key for key in scorer.keys if not any(key in file for file in files)]:
        print(f"\nNo scores for single replies here: {', '.join(left_out)}")


if __name__ == "__main__":
    main()
