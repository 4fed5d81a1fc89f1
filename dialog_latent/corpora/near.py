"""Near-duplicate pairs, after Wen, Luo and Mou (2022).

Two texts overlap by 2|u ∩ v| / (|u| + |v|) of their sets of words, punctuation aside, and two pairs by
the lesser of their queries' and their replies' overlap.

Texts that overlap by 0.8 must share a word among the rarest third of each (prefix filtering). So
a pair is filed under every combination of a rare query word and a rare reply word, and is only
compared with pairs that have such a combination in common.
"""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from dialog_latent.corpora.hashing import stable_hash
from dialog_latent.corpora.text import get_cleaning

_MOST_RARE_WORDS = 32
"""Bounds the work on very long turns. The search is exact up to 95 different words a turn."""
_LOW_BITS = (1 << 32) - 1
_READABLE = get_cleaning("readable")


class NearIndex:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = {name: arrays[name] for name in ("vocabulary", "words", "starts", "pairs")}
        # vocabulary: word hashes, rarest first. words[starts[t] : starts[t + 1]]: the ascending
        # ranks of text t's words. pairs: (count, 2) text numbers of query and reply.
        vocabulary, self._words, self._starts, self._pairs = self.arrays.values()
        self._ranks = {word: rank for rank, word in enumerate(vocabulary.tolist())}
        self._entries = self._file_pairs()

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str]]) -> "NearIndex":
        texts: dict[str, int] = {}
        distinct = chain.from_iterable(dict.fromkeys(pairs))
        numbers = [texts.setdefault(text, len(texts)) for text in distinct]
        vocabulary: dict[str, int] = {}
        bags = [
            [vocabulary.setdefault(word, len(vocabulary)) for word in _words(text)]
            for text in texts
        ]
        sizes = np.array([len(bag) for bag in bags], dtype=np.int64)
        words = np.fromiter(chain.from_iterable(bags), np.int32)
        hashes = np.array([stable_hash(word) for word in vocabulary], dtype=np.uint64)
        order = np.lexsort((hashes, np.bincount(words, minlength=len(hashes))))
        ranked = np.repeat(np.arange(len(bags)) << 32, sizes) | np.argsort(order)[words]
        ranked.sort()
        return cls(
            {
                "vocabulary": hashes[order],
                "words": (ranked & _LOW_BITS).astype(np.int32),
                "starts": np.concatenate([[0], np.cumsum(sizes)]),
                "pairs": np.array(numbers, dtype=np.int32).reshape(-1, 2),
            }
        )

    def holds(self, query: str, reply: str) -> bool:
        (query_bag, query_rare), (reply_bag, reply_rare) = self._bag(query), self._bag(reply)
        keys = np.array([_key(a, b) for a in query_rare for b in reply_rare], dtype=np.int64)
        lows = self._entries.searchsorted(keys).tolist()
        highs = self._entries.searchsorted(keys | _LOW_BITS).tolist()
        for low, high in zip(lows, highs, strict=True):
            if low < high:
                for texts in self._pairs[self._entries[low:high] & _LOW_BITS].tolist():
                    if self._overlaps(query_bag, texts[0]) and self._overlaps(reply_bag, texts[1]):
                        return True
        return False

    def _bag(self, text: str) -> tuple[set[int], list[int]]:
        """The ranks of a text's words, and its rare ones. Unknown words are rarest of all."""
        words = enumerate(_words(text), 1)
        ranks = sorted(self._ranks.get(stable_hash(word), -index) for index, word in words)
        rare = [rank for rank in ranks[: len(ranks) // 3 + 1] if rank >= 0]
        return set(ranks), rare[:_MOST_RARE_WORDS]

    def _overlaps(self, bag: set[int], text: int) -> bool:
        other = self._words[self._starts[text] : self._starts[text + 1]].tolist()
        return 5 * len(bag.intersection(other)) >= 2 * (len(bag) + len(other))

    def _file_pairs(self) -> np.ndarray:
        """Sorted entries, each a key in its high bits and a pair's number in its low bits."""
        sizes = np.diff(self._starts)
        rare = np.minimum(sizes // 3 + (sizes > 0), _MOST_RARE_WORDS)[self._pairs]
        starts = self._starts[self._pairs]
        entries = np.empty(rare.prod(axis=1).sum(), dtype=np.int64)
        filled = 0
        for i in range(_MOST_RARE_WORDS):
            numbers = np.flatnonzero(rare[:, 0] > i)
            for j in range(_MOST_RARE_WORDS):
                numbers = numbers[rare[numbers, 1] > j]
                words = self._words[starts[numbers] + (i, j)].astype(np.int64)
                entries[filled : filled + len(numbers)] = _key(words[:, 0], words[:, 1]) | numbers
                filled += len(numbers)
        entries.sort()
        return entries


def _words(text: str) -> set[str]:
    return {token for token in _READABLE.tokenize(text) if token[0].isalnum()}


def _key(query_word: Any, reply_word: Any) -> Any:
    """Of two ranks, or two arrays of them. A collision only costs a comparison."""
    return ((query_word * 1_327_217_885 + reply_word) & 0x7FFFFFFF) << 32
