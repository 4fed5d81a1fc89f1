"""How much closer replies are to their own reference than to everyone's references."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_matrix, diags

from dialog_latent.scoring.reply_set import ReplySet
from dialog_latent.scoring.sentences import row_sums
from dialog_latent.scoring.statistics.statistic import Measures, Statistic, divide, mean

Vectors: TypeAlias = np.ndarray | csr_matrix


def relevance(replies: ReplySet, embed: Callable[[np.ndarray], np.ndarray]) -> Measures:
    """`embed` maps rows of the sentence table to unit vectors."""
    vectors = embed(replies.replies.rows), embed(replies.references.rows)
    return {"relevance": _cosine_gain(replies, *vectors)}


def keyword_relevance(replies: ReplySet) -> Measures:
    """Relevance over IDF-weighted word sets, where the query's own words earn nothing.

    The weights come from the references alone, so they are the same for every system.
    """
    word_sets, references = replies.sentences.word_sets, replies.references
    reference_words = word_sets[references.rows]
    frequency = np.bincount(reference_words.indices, minlength=word_sets.shape[1])
    weights = diags(np.log((1 + len(references.rows)) / (1 + frequency)))
    # The query's words leave the reference, not the reply: a constant reply still scores exactly 0,
    # and a reply that copies them is diluted by them.
    query_words = word_sets[replies.queries[references.contexts]]
    new_words = reference_words - reference_words.multiply(query_words)
    vectors = _unit(word_sets[replies.replies.rows] @ weights), _unit(new_words @ weights)
    return {"keyword_relevance": _cosine_gain(replies, *vectors)}


def _cosine_gain(
    replies: ReplySet, reply_vectors: Vectors, reference_vectors: Vectors
) -> Statistic:
    """The mean cosine with the context's own references, minus that with all contexts'.

    That is a covariance over contexts. Centring the replies too leaves its value unchanged, and
    makes each context's term the right one to resample.
    """
    # Shape: (contexts, dimensions)
    ours = replies.replies.averager @ reply_vectors
    theirs = replies.references.averager @ reference_vectors
    our_mean, their_mean = (np.asarray(each.mean(axis=0)).ravel() for each in (ours, theirs))
    dense = isinstance(ours, np.ndarray)
    own = (ours * theirs).sum(axis=1) if dense else row_sums(ours.multiply(theirs).tocsr())
    return mean(own - ours @ their_mean - theirs @ our_mean + our_mean @ their_mean)


def _unit(vectors: csr_matrix) -> csr_matrix:
    norms = np.sqrt(np.asarray(vectors.power(2).sum(axis=1)).ravel())
    return diags(divide(np.ones_like(norms), norms)) @ vectors
