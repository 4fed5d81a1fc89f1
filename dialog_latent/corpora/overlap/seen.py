"""Remembers training text as hashes, to drop validation and test pairs that repeat it."""

import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from dialog_latent.corpora.dialog import Dialog, Pair, pairs
from dialog_latent.corpora.overlap.hashing import stable_hash
from dialog_latent.corpora.overlap.near import NearIndex
from dialog_latent.errors import UserError
from dialog_latent.text.cleaning import paper_clean


@dataclass(frozen=True)
class SeenText:
    queries: frozenset[int]
    replies: frozenset[int]
    near: NearIndex | None = None

    @classmethod
    def from_dialogs(cls, train_dialogs: Iterable[Dialog], near: bool = False) -> "SeenText":
        texts = [pair_texts(pair) for pair in pairs(train_dialogs)]
        hashes = [(_hash(query), _hash(reply)) for query, reply in texts]
        return cls(
            frozenset(query for query, _ in hashes),
            frozenset(reply for _, reply in hashes),
            NearIndex.from_pairs(texts) if near else None,
        )

    def holds(self, pair: Pair) -> bool:
        return self.holds_exactly(pair) or self.holds_nearly(pair)

    def holds_exactly(self, pair: Pair) -> bool:
        """The paper's rule: once cleaned, its query is one of train's, or its reply is."""
        query, reply = pair_texts(pair)
        return _hash(query) in self.queries or _hash(reply) in self.replies

    def holds_nearly(self, pair: Pair) -> bool:
        """Whether one training pair is close in both query and reply. False without `near`."""
        return self.near is not None and self.near.holds(*pair_texts(pair))

    def save(self, path: str | Path) -> None:
        arrays: dict[str, Any] = dict(self.near.arrays) if self.near else {}
        arrays["queries"] = np.array(sorted(self.queries), dtype=np.uint64)
        arrays["replies"] = np.array(sorted(self.replies), dtype=np.uint64)
        with open(path, "wb") as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, path: str | Path) -> "SeenText":
        try:
            with open(path, "rb") as file, np.load(file, allow_pickle=False) as arrays:
                return cls(
                    frozenset(arrays["queries"].tolist()),
                    frozenset(arrays["replies"].tolist()),
                    NearIndex(arrays) if "vocabulary" in arrays else None,
                )
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise UserError(f"{path}: missing, or not a record of training text") from error


def pair_texts(pair: Pair) -> tuple[str, str]:
    """The query and the true reply."""
    return pair.context[-1].text, pair.references[0].text


@lru_cache(maxsize=2)  # a reply is the next pair's query
def _hash(text: str) -> int:
    # Cleaning leaves nothing of a turn such as "👍", which should not match every other emoji.
    return stable_hash(paper_clean(text) or text)
