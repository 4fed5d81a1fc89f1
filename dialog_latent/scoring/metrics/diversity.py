"""Distinct n-grams within a reply, within a context and within the corpus, and length."""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_matrix

from dialog_latent.scoring.metric import Column, ReplyMetric, ReplyScores
from dialog_latent.scoring.registry import register
from dialog_latent.scoring.reply_set import ReplySet
from dialog_latent.scoring.sentences import Sentences, Tokens, count_matrix
from dialog_latent.scoring.statistics.statistic import Measures, divide, ratio

_WITHIN = "The share of {} that are distinct within {}."


@register("diversity")
class Diversity(ReplyMetric):
    group = "Diversity"
    columns: ClassVar = {
        "intra_1": Column("Intra-1", _WITHIN.format("words", "a reply"), digits=2),
        "intra_2": Column("Intra-2", _WITHIN.format("word pairs", "a reply"), digits=2),
        "inter_1": Column("Inter-1", _WITHIN.format("words", "a context's replies"), digits=2),
        "inter_2": Column("Inter-2", _WITHIN.format("word pairs", "a context's replies"), digits=2),
        "distinct_1": Column("Dist-1", _WITHIN.format("words", "all the replies")),
        "distinct_2": Column("Dist-2", _WITHIN.format("word pairs", "all the replies")),
        "asl": Column("ASL", "The mean number of tokens in a reply.", better=0, digits=1),
        "ttr": Column("TTR", "The type-token ratio, which is the paper's name for Dist-1."),
    }
    by_default = True

    def each_reply(self, replies: ReplySet) -> ReplyScores:
        sentences, rows = replies.sentences, replies.replies.rows
        scores = {"asl": sentences.lengths[rows]}
        for n in (1, 2):
            types, totals = np.diff(sentences.counts(n).indptr)[rows], sentences.totals(n)[rows]
            scores[f"intra_{n}"] = np.where(totals > 0, divide(types, totals), np.nan)
        return scores

    def measure(self, replies: ReplySet) -> Measures:
        sentences, groups = replies.sentences, replies.replies
        measures = super().measure(replies)
        for n in (1, 2):
            counts = sentences.counts(n)[groups.rows]
            totals = groups.sum(sentences.totals(n)[groups.rows])
            # A context's replies are adjacent rows, so dropping row boundaries pools them.
            sizes = np.add.reduceat(np.diff(counts.indptr), groups.starts)
            pooled = count_matrix(counts.indices, sizes, counts.shape[1])
            measures[f"inter_{n}"] = ratio(divide(np.diff(pooled.indptr), totals), totals > 0)
            total = int(totals.sum())
            measures[f"distinct_{n}"] = _types(pooled) / total if total else math.nan
        measures["ttr"] = measures["distinct_1"]
        return measures


def distinct(token_lists: Sequence[Tokens], n: int) -> float:
    """Distinct over total n-grams of all the sentences together; 0 if they have none."""
    counts = Sentences(token_lists).counts(n)
    return _types(counts) / max(int(counts.data.sum()), 1)


def _types(counts: csr_matrix) -> int:
    return int(np.count_nonzero(np.diff(np.sort(counts.indices), prepend=-1)))
