"""Which words of a reply go with which words of a query, learned from a corpus in any language."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from dialog_latent.scoring.coherence.spelling import words

BUCKETS = 2**14
RANK = 64


class Association(NamedTuple):
    """Vectors for hashed words: the main axes of their co-occurrence in queries and replies."""

    query_vectors: np.ndarray
    reply_vectors: np.ndarray

    @classmethod
    def learn(cls, queries: Sequence[str], replies: Sequence[str], seed: int) -> "Association":
        """Correspondence analysis, damped so that a rare word cannot make an axis of its own."""
        together = _bags(queries).T @ _bags(replies)
        rows, columns = (np.asarray(together.sum(axis)).ravel() for axis in (1, 0))
        left, right = ((totals + 5) ** -0.5 for totals in (rows, columns))
        scaled = together.multiply(left[:, None]).multiply(right).tocsr()
        u, strengths, v = randomized_svd(scaled, RANK + 1, random_state=seed)
        # The first axis only says how common a word is.
        vectors = u * left[:, None], v.T * right[:, None]
        return cls(*((each * strengths**0.5)[:, 1:].astype(np.float32) for each in vectors))

    def __call__(self, queries: Sequence[str], replies: Sequence[str]) -> np.ndarray:
        """The cosine of each query with its reply."""
        asked = normalize(_bags(queries) @ self.query_vectors)
        answered = normalize(_bags(replies) @ self.reply_vectors)
        return (asked * answered).sum(axis=1)


def _bags(texts: Sequence[str]) -> csr_matrix:
    hashing = HashingVectorizer(
        analyzer=words, n_features=BUCKETS, alternate_sign=False, binary=True
    )
    return hashing.transform(texts)
