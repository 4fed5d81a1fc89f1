"""Token lists as integer arrays, with the n-gram counts that every n-gram metric shares."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count

import numpy as np
from scipy.sparse import csr_matrix

Tokens = Sequence[str]
END = "</s>"


class Sentences:
    """A table of tokenised sentences. Metrics refer to a sentence by its row."""

    def __init__(self, token_lists: Iterable[Tokens]) -> None:
        lengths: list[int] = []

        def measured(tokens: Tokens) -> Tokens:
            lengths.append(len(tokens))
            return tokens

        # One pass, keeping no strings: holding every token list costs more than all the counting.
        vocabulary: dict[str, int] = defaultdict(count().__next__)
        tokens = chain.from_iterable(map(measured, token_lists))
        # Shape: (all tokens,)
        self.ids: np.ndarray = np.fromiter(map(vocabulary.__getitem__, tokens), np.int32)
        self.words = list(vocabulary)
        self.lengths = np.array(lengths, np.int64)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self._counts: dict[int, csr_matrix] = {}

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.tokens, range(len(self)))

    def tokens(self, row: int) -> list[str]:
        return [self.words[i] for i in self.word_ids(row).tolist()]

    @cached_property
    def id_lists(self) -> list[list[int]]:
        ids, starts, lengths = (each.tolist() for each in (self.ids, self.starts, self.lengths))
        return [ids[start : start + length] for start, length in zip(starts, lengths, strict=True)]

    def word_ids(self, row: int) -> np.ndarray:
        return self.ids[self.starts[row] : self.starts[row] + self.lengths[row]]

    def subset(self, rows: np.ndarray) -> "Sentences":
        subset = Sentences([])
        subset.words = self.words
        subset.lengths = self.lengths[rows]
        subset.starts = np.cumsum(subset.lengths) - subset.lengths
        shifts = np.repeat(self.starts[rows] - subset.starts, subset.lengths)
        subset.ids = self.ids[shifts + np.arange(len(shifts))]
        return subset

    def totals(self, n: int) -> np.ndarray:
        """The number of n-grams in each sentence."""
        return np.maximum(self.lengths - n + 1, 0)

    def counts(self, n: int) -> csr_matrix:
        """How often each sentence (row) holds each n-gram (column). Unigrams follow `words`."""
        if n not in self._counts:
            ids, width = self._ngrams(n)
            self._counts[n] = count_matrix(ids, self.totals(n), width)
        return self._counts[n]

    @cached_property
    def word_sets(self) -> csr_matrix:
        """1 where a sentence (row) holds a word (column)."""
        return self.counts(1).sign()

    @cached_property
    def with_end_token(self) -> "Sentences":
        return Sentences([*tokens, END] for tokens in self)

    def _ngrams(self, n: int) -> tuple[np.ndarray, int]:
        """One integer for each n-gram, in reading order, and a bound on those integers."""
        size = max(len(self.words), 1)
        ids, width = self.ids, size
        starts_ngram = np.ones(len(ids), bool)
        for k in range(1, n):
            # Renumbering costs a sort, so it waits until sorting keys would overflow.
            if width * size * (len(self) + 1) >= 2**63:
                ids, width = np.unique(ids, return_inverse=True)[1], len(ids) + 1
            width *= size
            ids = _integers(ids, width) * size + np.roll(self.ids, -k)
            starts_ngram[(self.starts + self.lengths - k)[self.lengths >= k]] = False
        return ids[starts_ngram], width


def count_matrix(ids: np.ndarray, sizes: np.ndarray, width: int) -> csr_matrix:
    """How often each row holds each id. `ids`, all below `width`, fill rows of the given sizes."""
    # One flat sort of (row, id) keys is several times faster than SciPy's sort of each row.
    offsets = np.repeat(_integers(np.arange(len(sizes)) * width, len(sizes) * width), sizes)
    keys = offsets + ids
    keys.sort()
    is_edge = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=is_edge[1:-1])
    edges = np.flatnonzero(is_edge)
    keys -= offsets
    columns = keys.astype(ids.dtype, copy=False)[edges[:-1]]
    row_starts = np.searchsorted(edges, np.append(0, np.cumsum(sizes)))
    return csr_matrix((np.diff(edges.astype(np.int32)), columns, row_starts), (len(sizes), width))


def row_sums(matrix: csr_matrix) -> np.ndarray:
    return np.diff(np.append(0, np.cumsum(matrix.data))[matrix.indptr])


def _integers(values: np.ndarray, bound: int) -> np.ndarray:
    """In the narrowest type that holds `bound`, since 32 bits sort twice as fast as 64."""
    return values.astype(np.int32 if bound < 2**31 else np.int64, copy=False)
