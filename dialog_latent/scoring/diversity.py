"""Distinct n-grams within a reply, within a context and within the corpus; length; echo."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from dialog_latent.scoring.reply_set import ReplySet
from dialog_latent.scoring.sentences import Sentences, Tokens, count_matrix, row_sums
from dialog_latent.scoring.statistics.statistic import Measures, divide, ratio

ECHO_OVERLAP = 0.6


def diversity(replies: ReplySet) -> Measures:
    sentences, groups = replies.sentences, replies.replies
    measures: Measures = {"asl": groups.overall_mean(sentences.lengths[groups.rows])}
    for n in (1, 2):
        counts, totals = sentences.counts(n)[groups.rows], sentences.totals(n)[groups.rows]
        intra = divide(np.diff(counts.indptr), totals)
        measures[f"intra_{n}"] = groups.overall_mean(intra, where=totals > 0)

        # A context's replies are adjacent rows, so dropping row boundaries pools them.
        sizes = np.add.reduceat(np.diff(counts.indptr), groups.starts)
        pooled = count_matrix(counts.indices, sizes, counts.shape[1])
        pooled_totals = groups.sum(totals)
        inter = divide(np.diff(pooled.indptr), pooled_totals)
        measures[f"inter_{n}"] = ratio(inter, pooled_totals > 0)
        total = int(totals.sum())
        measures[f"distinct_{n}"] = _types(pooled) / total if total else math.nan
    measures["ttr"] = measures["distinct_1"]
    return measures


def distinct(token_lists: Sequence[Tokens], n: int) -> float:
    """Distinct over total n-grams of all the sentences together; 0 if they have none."""
    counts = Sentences(token_lists).counts(n)
    return _types(counts) / max(int(counts.data.sum()), 1)


def echo(replies: ReplySet) -> Measures:
    """The share of replies that have nearly the same words as their query."""
    word_sets, groups = replies.sentences.word_sets, replies.replies
    reply, query = word_sets[groups.rows], word_sets[replies.queries[groups.contexts]]
    shared = row_sums(reply.multiply(query))
    jaccard = divide(shared, row_sums(reply) + row_sums(query) - shared)
    return {"echo": groups.overall_mean(jaccard >= ECHO_OVERLAP)}


def _types(counts: csr_matrix) -> int:
    return int(np.count_nonzero(np.diff(np.sort(counts.indices), prepend=-1)))
