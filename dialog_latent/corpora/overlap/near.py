"""Near-duplicate pairs, after Wen, Luo and Mou (2022).

Two texts overlap by 2|u ∩ v| / (|u| + |v|) of their sets of words, punctuation aside, and two
pairs by the lesser of their queries' and their replies' overlap.

Texts that overlap by 0.8 must share a word among the rarest third of each (prefix filtering). So
a pair is filed under every combination of a rare query word and a rare reply word, and is only
compared with pairs that have such a combination in common.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, count
from typing import Any

import numpy as np

from dialog_latent.corpora.overlap.hashing import stable_hash
from dialog_latent.text.cleaning import get_cleaning

_MOST_RARE_WORDS = 32
"""Bounds the work on very long turns. The search is exact up to 95 different words a turn."""
_LOW_BITS = (1 << 32) - 1
_BIT_COUNTS = np.array([number.bit_count() for number in range(1 << 16)], dtype=np.int16)
_READABLE = get_cleaning("readable")


class NearIndex:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = {name: arrays[name] for name in ("vocabulary", "words", "starts", "pairs")}
        # vocabulary: word hashes, rarest first. words[starts[t] : starts[t + 1]]: the ascending
        # ranks of text t's words. pairs: (count, 2) text numbers of query and reply.
        vocabulary, self._words, self._starts, self._pairs = self.arrays.values()
        self._ranks = {word: rank for rank, word in enumerate(vocabulary.tolist())}
        self._sizes = np.diff(self._starts)
        self._sketches = self._sketch_texts()
        self._entries = self._file_pairs()

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str]]) -> "NearIndex":
        texts: dict[str, int] = {}
        distinct = chain.from_iterable(dict.fromkeys(pairs))
        numbers = [texts.setdefault(text, len(texts)) for text in distinct]
        vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
        words, starts = array("i"), array("q", [0])
        for text in texts:
            words.extend(map(vocabulary.__getitem__, _words(text)))
            starts.append(len(words))
        hashes = np.array([stable_hash(word) for word in vocabulary], dtype=np.uint64)
        order = np.lexsort((hashes, np.bincount(words, minlength=len(hashes))))
        ranked = np.repeat(np.arange(len(texts), dtype=np.int64) << 32, np.diff(starts))
        ranked |= np.argsort(order)[np.asarray(words)]
        ranked.sort()
        return cls(
            {
                "vocabulary": hashes[order],
                "words": (ranked & _LOW_BITS).astype(np.int32),
                "starts": np.asarray(starts),
                "pairs": np.array(numbers, dtype=np.int32).reshape(-1, 2),
            }
        )

    def holds(self, query: str, reply: str) -> bool:
        (query_bag, query_rare), (reply_bag, reply_rare) = self._bag(query), self._bag(reply)
        keys = np.array([_key(a, b) for a in query_rare for b in reply_rare], dtype=np.int64)
        lows = self._entries.searchsorted(keys).tolist()
        highs = self._entries.searchsorted(keys | _LOW_BITS).tolist()
        found = [
            self._entries[low:high] for low, high in zip(lows, highs, strict=True) if low < high
        ]
        if not found:
            return False
        # Shape: (candidates, 2)
        texts = self._pairs[np.concatenate(found) & _LOW_BITS]
        texts = texts[self._may_overlap(query_bag, texts[:, 0])]
        texts = texts[self._may_overlap(reply_bag, texts[:, 1])]
        return any(
            self._overlaps(query_bag, query_text) and self._overlaps(reply_bag, reply_text)
            for query_text, reply_text in texts
        )

    def _bag(self, text: str) -> tuple[set[int], list[int]]:
        """The ranks of a text's words, and its rare ones. Unknown words are rarest of all."""
        words = enumerate(_words(text), 1)
        ranks = sorted(self._ranks.get(stable_hash(word), -index) for index, word in words)
        rare = [rank for rank in ranks[: len(ranks) // 3 + 1] if rank >= 0]
        return set(ranks), rare[:_MOST_RARE_WORDS]

    def _may_overlap(self, bag: set[int], texts: np.ndarray) -> np.ndarray:
        """Rules out most texts at once: a bit in which sketches differ is an unshared word."""
        sketch = np.uint64(sum({1 << (rank & 63) for rank in bag}))
        differing = _BIT_COUNTS[(self._sketches[texts] ^ sketch).view(np.uint16)]
        unshared = differing[0::4] + differing[1::4] + differing[2::4] + differing[3::4]
        return 5 * unshared <= len(bag) + self._sizes[texts]

    def _overlaps(self, bag: set[int], text: int) -> bool:
        other = self._words[self._starts[text] : self._starts[text + 1]].tolist()
        return 5 * len(bag.intersection(other)) >= 2 * (len(bag) + len(other))

    def _sketch_texts(self) -> np.ndarray:
        """For each text, 64 bits: each word sets the one that its rank gives, modulo 64."""
        bits = np.uint64(1) << (self._words & 63).astype(np.uint64)
        sketches = np.zeros(len(self._sizes), dtype=np.uint64)
        worded = self._sizes > 0
        sketches[worded] = np.bitwise_or.reduceat(bits, self._starts[:-1][worded])
        return sketches

    def _file_pairs(self) -> np.ndarray:
        """Sorted entries, each a key in its high bits and a pair's number in its low bits."""
        rare = np.minimum(self._sizes // 3 + (self._sizes > 0), _MOST_RARE_WORDS)[self._pairs]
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
