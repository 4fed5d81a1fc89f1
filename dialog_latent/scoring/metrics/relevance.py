"""How much closer replies are to their own reference than to everyone's references."""

from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np
from scipy.sparse import csr_matrix, diags

from dialog_latent.scoring.idf import idf
from dialog_latent.scoring.language import ENGLISH
from dialog_latent.scoring.metric import Column, ReplyMetric, ReplyScores, Sample
from dialog_latent.scoring.pretrained import RowLookup, SentenceEncoder, short_name
from dialog_latent.scoring.registry import register
from dialog_latent.scoring.reply_set import ReplySet
from dialog_latent.scoring.sentences import row_sums
from dialog_latent.scoring.statistics.statistic import Measures, divide, mean

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Vectors: TypeAlias = np.ndarray | csr_matrix


class CosineGain(ReplyMetric):
    """A reply's mean cosine with its context's own references, minus that with all contexts'."""

    group = "Use of the context"
    needs_references = True
    by_default = True

    def vectors(self, replies: ReplySet) -> tuple[Vectors, Vectors]:
        """A unit vector for each reply, and one for each reference."""
        raise NotImplementedError

    def each_reply(self, replies: ReplySet) -> ReplyScores:
        ours, references = self.vectors(replies)
        theirs = replies.references.averager @ references
        gains = _dots(ours, theirs[replies.replies.contexts]) - ours @ _mean(theirs)
        return dict.fromkeys(self.columns, gains)

    def measure(self, replies: ReplySet) -> Measures:
        """The mean gain is a covariance over contexts.

        Centring the replies too leaves its value unchanged, and makes each context's term the
        right one to resample.
        """
        reply_vectors, reference_vectors = self.vectors(replies)
        # Shape: (contexts, dimensions)
        ours = replies.replies.averager @ reply_vectors
        theirs = replies.references.averager @ reference_vectors
        our_mean, their_mean = _mean(ours), _mean(theirs)
        terms = _dots(ours, theirs) - ours @ their_mean - theirs @ our_mean + our_mean @ their_mean
        return dict.fromkeys(self.columns, mean(terms))


@register("relevance")
class Relevance(CosineGain):
    columns: ClassVar = {
        "relevance": Column(
            "Relevance",
            "How much closer in topic a reply is to its own reference than to other contexts'; "
            "handing the query back scores high.",
            better=0,
        )
    }
    floor_sample = Sample()

    def __init__(
        self, cleaning: str, language: str, encoder: str | None, cuda_device: int | None
    ) -> None:
        self.cleaning, self.cuda_device = cleaning, cuda_device
        self.name = encoder or (ENGLISH_ENCODER if language == ENGLISH else MULTILINGUAL_ENCODER)
        self.signature = short_name(self.name)

    @cached_property
    def _embed(self) -> RowLookup:
        return RowLookup(SentenceEncoder(self.name, self.cuda_device), self.cleaning)

    def vectors(self, replies: ReplySet) -> tuple[Vectors, Vectors]:
        ours = self._embed(replies.sentences, replies.replies.rows)
        return ours, self._embed(replies.sentences, replies.references.rows)


@register("keyword_relevance")
class KeywordRelevance(CosineGain):
    """The weights come from the references alone, so they are the same for every system."""

    columns: ClassVar = {
        "keyword_relevance": Column(
            "Keyword relevance",
            "How far a reply holds its own reference's rare words, other than the query's.",
            better=0,
            heading="Keyword",
        )
    }
    needs_context = True

    def vectors(self, replies: ReplySet) -> tuple[Vectors, Vectors]:
        word_sets, references = replies.sentences.word_sets, replies.references
        reference_words = word_sets[references.rows]
        frequencies = np.bincount(reference_words.indices, minlength=word_sets.shape[1])
        weights = diags(idf(frequencies, len(references.rows)))
        # The query's words leave the reference, not the reply: a constant reply still scores
        # exactly 0, and a reply that copies them is diluted by them.
        query_words = word_sets[replies.queries[references.contexts]]
        new_words = reference_words - reference_words.multiply(query_words)
        return _unit(word_sets[replies.replies.rows] @ weights), _unit(new_words @ weights)


def _dots(ours: Vectors, theirs: Vectors) -> np.ndarray:
    if isinstance(ours, np.ndarray):
        return (ours * theirs).sum(axis=1)
    return row_sums(ours.multiply(theirs).tocsr())


def _mean(vectors: Vectors) -> np.ndarray:
    return np.asarray(vectors.mean(axis=0)).ravel()


def _unit(vectors: csr_matrix) -> csr_matrix:
    norms = np.sqrt(np.asarray(vectors.power(2).sum(axis=1)).ravel())
    return diags(divide(np.ones_like(norms), norms)) @ vectors
