"""Means, intervals, paired differences and agreement, from the ratings and their key."""

from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from dialog_latent.rating.agreement import ordinal_alpha
from dialog_latent.rating.items import Key
from dialog_latent.rating.rubrics import Rubric
from dialog_latent.rating.sheets import Ratings
from dialog_latent.reporting import markdown
from dialog_latent.reporting.table import Cell, Table
from dialog_latent.scoring.statistics.bootstrap import intervals, paired_test
from dialog_latent.scoring.statistics.statistic import Statistic, mean

_Scores = dict[tuple[str, ...], float]
"""A system's mean rating for each context."""


def summarize(key: Key, ratings: Ratings, rubric: Rubric) -> dict[str, Any]:
    """The results of each criterion that has any ratings, and of the rubric's shares."""
    shares = {
        name: {
            code: {rater: int(rating >= least) for rater, rating in by_rater.items()}
            for code, by_rater in ratings[criterion].items()
        }
        for name, (criterion, least) in rubric.shares.items()
    }
    return {name: _criterion(key, items) for name, items in (ratings | shares).items() if items}


def render(summary: dict[str, Any]) -> str:
    return "\n".join(markdown.render(_table(name, result)) for name, result in summary.items())


def _criterion(key: Key, ratings: dict[str, dict[str, int]]) -> dict[str, Any]:
    scores: dict[str, _Scores] = {name: {} for item in key.values() for name in item.systems}
    for code, by_rater in ratings.items():
        for name in key[code].systems:
            scores[name][key[code].context] = fmean(by_rater.values())
    names = sorted(scores)
    raters = [rater for by_rater in ratings.values() for rater in by_rater]
    return {
        "systems": {name: _system(scores[name]) for name in names},
        "differences": [
            {"systems": [first, second], **_difference(scores[first], scores[second])}
            for first, second in combinations(names, 2)
        ],
        "alpha": ordinal_alpha(list(by_rater.values()) for by_rater in ratings.values()),
        "items": len(key),
        "rated": {rater: raters.count(rater) for rater in sorted(set(raters))},
    }


def _system(scores: _Scores) -> dict[str, Any]:
    return {
        "mean": fmean(scores.values()) if scores else None,
        "interval": intervals(_statistic(scores, scores)).get("rating"),
        "contexts": len(scores),
    }


def _difference(first: _Scores, second: _Scores) -> dict[str, Any]:
    gaps = {context: first[context] - second[context] for context in first if context in second}
    test = paired_test(_statistic(first, gaps), _statistic(second, gaps)).get("rating")
    return {**_system(gaps), "p": test.p if test else None}


def _statistic(scores: _Scores, contexts: _Scores) -> dict[str, Statistic]:
    return {"rating": mean(np.array([scores[context] for context in sorted(contexts)]))}


def _table(criterion: str, result: dict[str, Any]) -> Table:
    rows = [_row(name, each) for name, each in result["systems"].items()]
    rows += [_row(" minus ".join(each["systems"]), each) for each in result["differences"]]
    alpha = "undefined" if result["alpha"] is None else f"{result['alpha']:.2f}"
    rated = ", ".join(f"{rater} {count}" for rater, count in result["rated"].items())
    note = f"Krippendorff's alpha (ordinal): {alpha}. Rated, of {result['items']} items: {rated}."
    title = criterion.replace("_", " ").capitalize()
    return Table.simple([title, "Mean", "95% interval", "p", "Contexts"], rows, [note])


def _row(label: str, result: dict[str, Any]) -> list[Cell]:
    texts = (
        label,
        "unrated" if result["mean"] is None else f"{result['mean']:.2f}",
        " to ".join(f"{end:.2f}" for end in result["interval"] or ()),
        f"{result['p']:.3f}" if result.get("p") else "",
        str(result["contexts"]),
    )
    return [Cell(text) for text in texts]
