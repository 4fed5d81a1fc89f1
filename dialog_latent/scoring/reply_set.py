"""One system's replies, their queries and their references, as rows of a sentence table."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count

import numpy as np
from scipy.sparse import csr_matrix

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.sentences import Sentences, Tokens, row_sums
from dialog_latent.scoring.statistics.statistic import Statistic, ratio

Responses = Sequence[Sequence[str]]
"""A system's replies, context by context."""


class Groups:
    """Each context's sentences, stored flat. Sums and means need one or more for each."""

    def __init__(self, rows: np.ndarray, sizes: np.ndarray) -> None:
        self.rows = rows
        self.sizes = sizes
        self.starts = np.cumsum(sizes) - sizes
        self.contexts = np.repeat(np.arange(len(sizes)), sizes)

    def first(self) -> "Groups":
        return Groups(self.rows[self.starts], np.ones_like(self.sizes))

    def select(self, contexts: np.ndarray) -> "Groups":
        return Groups(self.rows[np.isin(self.contexts, contexts)], self.sizes[contexts])

    def sum(self, values: np.ndarray) -> np.ndarray:
        """From one value for each sentence to one for each context."""
        return np.add.reduceat(values.astype(float), self.starts)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.sum(values) / self.sizes

    def overall_mean(self, values: np.ndarray) -> Statistic:
        """The mean over all sentences whose value is not NaN."""
        known = ~np.isnan(values)
        return ratio(self.sum(np.where(known, values, 0)), self.sum(known))

    @cached_property
    def averager(self) -> csr_matrix:
        """Shape: (contexts, sentences). Multiplying by it averages vectors within contexts."""
        entries = self.contexts, np.arange(len(self.rows))
        return csr_matrix((1 / self.sizes[self.contexts], entries))


@dataclass(frozen=True)
class ReplySet:
    """What a metric is given: the text as written, and its cleaned tokens in `sentences`."""

    exchanges: Sequence[Exchange]
    """Each has one or more responses, and no reference without tokens."""
    sentences: Sentences
    queries: np.ndarray
    references: Groups
    replies: Groups
    _matches: dict[int, np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Every reply with every reference of its context, as indices into the two groups."""
        contexts = self.replies.contexts
        each_reply = Groups(self.replies.rows, self.references.sizes[contexts])
        reply = each_reply.contexts
        rank = np.arange(len(reply)) - each_reply.starts[reply]
        return reply, self.references.starts[contexts[reply]] + rank

    @cached_property
    def pair_rows(self) -> tuple[np.ndarray, np.ndarray]:
        reply, reference = self.pairs
        return self.replies.rows[reply], self.references.rows[reference]

    def matches(self, n: int) -> np.ndarray:
        """The clipped number of shared n-grams, for each pair."""
        if n in self._matches:
            return self._matches[n]
        sentences, (ours, theirs) = self.sentences, self.pair_rows
        result = np.zeros(len(ours), np.int64)
        # Sharing an n-gram means sharing two (n-1)-grams.
        live = np.flatnonzero(self.matches(n - 1) >= 2) if n > 1 else slice(None)
        ours, theirs = ours[live], theirs[live]
        if n > 2:
            # Few pairs get this far, and no other metric needs these counts: count only theirs.
            sentences = sentences.subset(np.append(ours, theirs))
            ours, theirs = np.arange(len(sentences)).reshape(2, len(ours))
        counts = sentences.counts(n)
        result[live] = row_sums(counts[ours].minimum(counts[theirs]))
        self._matches[n] = result
        return result

    def best_of_each_reply(self, scores: np.ndarray) -> np.ndarray:
        """From pairs to replies: the score with the best reference."""
        return _best(self.replies, self.pairs[0], scores)

    def best_reference(self, scores: np.ndarray) -> np.ndarray:
        """From pairs to contexts: the mean over replies of each one's best score."""
        return self.replies.mean(self.best_of_each_reply(scores))

    def best_reply(self, scores: np.ndarray) -> np.ndarray:
        """From pairs to contexts: the mean over references of each one's best score."""
        return self.references.mean(_best(self.references, self.pairs[1], scores))

    def lengths(self) -> dict[str, np.ndarray]:
        groups = {"replies": self.replies, "references": self.references}
        return {name: self.sentences.lengths[each.rows] for name, each in groups.items()}

    def first_replies(self) -> "ReplySet":
        exchanges = [each._replace(responses=each.responses[:1]) for each in self.exchanges]
        return replace(self, exchanges=exchanges, replies=self.replies.first())

    def select(self, contexts: np.ndarray) -> "ReplySet":
        """Only these contexts, which must be in rising order."""
        if len(contexts) == len(self.queries):
            return self
        return ReplySet(
            [self.exchanges[index] for index in contexts],
            self.sentences,
            self.queries[contexts],
            self.references.select(contexts),
            self.replies.select(contexts),
        )


def _best(groups: Groups, members: np.ndarray, scores: np.ndarray) -> np.ndarray:
    best = np.full(len(groups.rows), -np.inf)
    np.maximum.at(best, members, scores)
    return best


def reply_sets(
    exchanges: Sequence[Exchange],
    tokenize: Callable[[str], Tokens],
    others: Sequence[Responses] = (),
) -> list[ReplySet]:
    """The exchanges' replies, then each other system's, over one table of the distinct texts.

    A context with no reply counts as having one empty reply. A reference without tokens is none.
    """
    rows: dict[str, int] = defaultdict(count().__next__)

    def groups(texts: Responses) -> Groups:
        flat = np.fromiter(map(rows.__getitem__, chain.from_iterable(texts)), np.int64)
        return Groups(flat, np.fromiter(map(len, texts), np.int64))

    queries = groups([exchange.context[-1:] or [""] for exchange in exchanges]).rows
    truths = [list(filter(tokenize, exchange.references)) for exchange in exchanges]
    references = groups(truths)
    systems = [
        [
            Exchange(exchange.context, truth, replies or [""], exchange.conditions)
            for exchange, truth, replies in zip(exchanges, truths, system, strict=True)
        ]
        for system in ([exchange.responses for exchange in exchanges], *others)
    ]
    replies = [groups([exchange.responses for exchange in system]) for system in systems]
    sentences = Sentences(map(tokenize, rows))
    return [
        ReplySet(system, sentences, queries, references, own)
        for system, own in zip(systems, replies, strict=True)
    ]
