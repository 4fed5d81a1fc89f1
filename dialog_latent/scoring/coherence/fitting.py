"""Fits a judge's weights, so that it ranks better replies above worse ones."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression

from dialog_latent.errors import UserError
from dialog_latent.scoring.coherence.features import Features
from dialog_latent.scoring.coherence.judge import Judge
from dialog_latent.scoring.coherence.negatives import Contrast
from dialog_latent.scoring.coherence.ratings import Rated

_PAIRS_PER_RATING = 10
_INVERSE_PENALTY = 30


class Preferences(NamedTuple):
    """One source's replies as rows of features, and pairs of rows of which the first is better."""

    table: np.ndarray
    better: np.ndarray
    worse: np.ndarray
    strengths: np.ndarray

    @classmethod
    def of_contrasts(cls, features: Features, contrasts: Sequence[Contrast]) -> "Preferences":
        contexts, replies, better, worse, _ = _flatten(contrasts)
        if not len(better):
            raise UserError("the corpus's turns are too much alike to make false replies from")
        return cls(features(contexts, replies), better, worse, np.ones(len(better)))

    @classmethod
    def of_ratings(cls, features: Features, rated: Sequence[Rated], seed: int) -> "Preferences":
        ranks = rankdata([each.score for each in rated])
        count = _PAIRS_PER_RATING * len(rated)
        drawn = np.random.default_rng(seed).integers(len(rated), size=(2, count))
        ends = [ranks.argmax()], [ranks.argmin()]  # So that there is always a pair.
        better, worse = np.hstack([ends, drawn[:, ranks[drawn[0]] > ranks[drawn[1]]]])
        table = features([each.context for each in rated], [each.response for each in rated])
        return cls(table, better, worse, ranks[better] - ranks[worse])


def fit_judge(
    features: Features,
    contrasts: Sequence[Preferences],
    ratings: Sequence[Preferences],
    language: str,
) -> Judge:
    """The contrasts alone set the scale: the chance that a reply is true, at even prior odds."""
    weights = fit_weights([*contrasts, *ratings])
    true = np.concatenate([each.table[each.better] for each in contrasts]) @ weights
    false = np.concatenate([each.table[each.worse] for each in contrasts]) @ weights
    labels = np.repeat([1, 0], len(true))
    scale = LogisticRegression().fit(np.concatenate([true, false])[:, None], labels)
    scaled = (weights * scale.coef_[0, 0]).round(4).tolist()
    bias = round(float(scale.intercept_[0]), 4)
    return Judge(features, dict(zip(features.names, scaled, strict=True)), bias, language)


def fit_weights(sources: Sequence[Preferences]) -> np.ndarray:
    """Bradley and Terry's model, in which every source counts the same."""
    spread = np.concatenate([each.table for each in sources]).std(axis=0).clip(min=1e-6)
    gaps = np.concatenate([each.table[each.better] - each.table[each.worse] for each in sources])
    shares = np.concatenate([each.strengths / each.strengths.sum() for each in sources])
    model = LogisticRegression(C=_INVERSE_PENALTY, fit_intercept=False, max_iter=1000)
    labels = np.repeat([1, 0], len(gaps))
    model.fit(np.concatenate([gaps, -gaps]) / spread, labels, np.tile(shares / 2, 2))
    return model.coef_[0] / spread


def win_rates(
    score: Callable[[list[tuple[str, ...]], list[str]], np.ndarray], contrasts: Sequence[Contrast]
) -> dict[str, float]:
    """By kind of false reply, how often a fitting one scores higher. A tie is no win."""
    contexts, replies, better, worse, kinds = _flatten(contrasts)
    scores = score(contexts, replies)
    wins = scores[better] > scores[worse]
    return {kind: float(wins[np.array(kinds) == kind].mean()) for kind in sorted(set(kinds))}


def _flatten(
    contrasts: Sequence[Contrast],
) -> tuple[list[tuple[str, ...]], list[str], np.ndarray, np.ndarray, list[str]]:
    """Every context and reply; then each pair's better row, worse row and kind."""
    contexts: list[tuple[str, ...]] = []
    replies: list[str] = []
    better, worse, kinds = [], [], []
    for context, fitting, unfitting in contrasts:
        true_rows = range(len(replies), len(replies) + len(fitting))
        replies += fitting
        for kind, text in unfitting:
            better += list(true_rows)
            worse += [len(replies)] * len(fitting)
            kinds += [kind] * len(fitting)
            replies.append(text)
        contexts += [context] * (len(fitting) + len(unfitting))
    return contexts, replies, np.array(better, int), np.array(worse, int), kinds
