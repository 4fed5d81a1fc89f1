"""Token lists as integer arrays, with the n-gram counts that every n-gram metric shares."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, count

import numpy as np
from scipy.sparse import csr_matrix

Tokens = Sequence[str]
END = "</s>"


class Sentences:
    """A table of tokenised sentences. Metrics refer to a sentence by its row."""

    def __init__(self, token_lists: Sequence[Tokens]) -> None:
        self.token_lists = token_lists
        self.lengths = np.fromiter(map(len, token_lists), np.int64, len(token_lists))
        self.starts = np.cumsum(self.lengths) - self.lengths
        vocabulary: dict[str, int] = defaultdict(count().__next__)
        tokens = chain.from_iterable(token_lists)
        # Shape: (all tokens,)
        self.ids = np.fromiter(map(vocabulary.__getitem__, tokens), np.int64, self.lengths.sum())
        self.words = list(vocabulary)
        # Shape: (all tokens,). How many tokens precede each one in its sentence.
        self.positions = np.arange(len(self.ids)) - np.repeat(self.starts, self.lengths)
        self._ngram_ids = {1: self.ids}
        self._counts: dict[int, csr_matrix] = {}

    def __len__(self) -> int:
        return len(self.lengths)

    def totals(self, n: int) -> np.ndarray:
        """The number of n-grams in each sentence."""
        return np.maximum(self.lengths - n + 1, 0)

    def counts(self, n: int) -> csr_matrix:
        """How often each sentence (row) holds each n-gram (column). Unigrams follow `words`."""
        if n not in self._counts:
            ids = self._ngrams(n)
            row_starts = np.concatenate([[0], np.cumsum(self.totals(n))])
            shape = len(self), ids.max(initial=0) + 1
            matrix = csr_matrix((np.ones(len(ids), np.int32), ids.copy(), row_starts), shape)
            matrix.sum_duplicates()
            self._counts[n] = matrix
        return self._counts[n]

    @cached_property
    def word_sets(self) -> csr_matrix:
        """1 where a sentence (row) holds a word (column)."""
        return self.counts(1).sign()

    @cached_property
    def with_end_token(self) -> "Sentences":
        return Sentences([[*tokens, END] for tokens in self.token_lists])

    def _ngrams(self, n: int) -> np.ndarray:
        """One integer per n-gram, in reading order; equal n-grams get equal integers."""
        if n not in self._ngram_ids:
            # An n-gram is an (n-1)-gram that does not start its sentence, after one more word.
            suffixes = self._ngrams(n - 1)[self.positions[self.positions >= n - 2] >= n - 1]
            first_words = self.ids[np.flatnonzero(self.positions >= n - 1) - (n - 1)]
            ids = suffixes * len(self.words) + first_words
            # Renumbering costs a sort, so it waits until the next order would overflow.
            if (int(ids.max(initial=0)) + 1) * len(self.words) >= 2**63:
                ids = np.unique(ids, return_inverse=True)[1]
            self._ngram_ids[n] = ids
        return self._ngram_ids[n]


def row_sums(matrix: csr_matrix) -> np.ndarray:
    totals = np.concatenate([[0], np.cumsum(matrix.data)])
    return np.diff(totals[matrix.indptr])
