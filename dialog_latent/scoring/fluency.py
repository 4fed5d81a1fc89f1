"""Perplexity of replies, under an n-gram model and under a pretrained one."""

from collections.abc import Callable

import numpy as np

from dialog_latent.scoring.reply_set import ReplySet
from dialog_latent.scoring.statistics.statistic import Measures, Statistic


def ngram_perplexity(replies: ReplySet, perplexities: np.ndarray) -> Measures:
    """The mean over non-empty replies, given the perplexity of every sentence in the table."""
    rows = replies.replies.rows
    non_empty = replies.sentences.lengths[rows] > 0
    return {"ppl": replies.replies.overall_mean(perplexities[rows], where=non_empty)}


def pretrained_perplexity(
    replies: ReplySet, losses: Callable[[np.ndarray], np.ndarray]
) -> Measures:
    """Per token, over each context's first reply; and its ratio to the first references'.

    `losses` maps rows of the sentence table to their negative log-likelihoods and token counts.
    """
    ours, theirs = (losses(each.first().rows).T for each in (replies.replies, replies.references))
    return {
        "lm_ppl": Statistic(ours, lambda loss, tokens: np.exp(loss / tokens)),
        "lm_ppl_ratio": Statistic(
            np.vstack([ours, theirs]), lambda a, m, b, n: np.exp(a / m - b / n)
        ),
    }
