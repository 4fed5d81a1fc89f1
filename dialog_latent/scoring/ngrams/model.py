"""A back-off n-gram language model: what the `ppl` metric scores replies with."""

import hashlib
import zipfile
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np

from dialog_latent.errors import UserError
from dialog_latent.scoring.ngrams.arpa import read_arpa
from dialog_latent.scoring.ngrams.kneser_ney import estimate
from dialog_latent.scoring.ngrams.table import RESERVED, UNKNOWN, NgramTable, pad
from dialog_latent.scoring.sentences import Sentences, Tokens


class NgramModel:
    def __init__(self, words: Sequence[str], tables: Sequence[NgramTable]) -> None:
        """`words` starts with `RESERVED`; `tables` go from unigrams up."""
        self.words = words
        self.tables = tables

    @classmethod
    def train(cls, token_lists: Iterable[Tokens], order: int = 3) -> "NgramModel":
        """Interpolated modified Kneser-Ney, as KenLM's `lmplz` estimates it."""
        sentences = Sentences(token_lists)
        if not sentences.words:
            raise UserError("cannot train an n-gram model: the training split has no words")
        words = [*RESERVED, *sorted(set(sentences.words) - set(RESERVED))]
        ids, positions = pad(sentences, _word_ids(words, sentences))
        return cls(words, estimate(ids, positions, len(words), order))

    @classmethod
    def from_arpa(cls, path: str | Path) -> "NgramModel":
        return cls(*read_arpa(path))

    @classmethod
    def from_file(cls, path: str | Path) -> "NgramModel":
        """A saved model if the name ends in `.npz`, otherwise an ARPA file."""
        return cls.load(path) if Path(path).suffix == ".npz" else cls.from_arpa(path)

    @classmethod
    def load(cls, path: str | Path | IO[bytes]) -> "NgramModel":
        try:
            with np.load(path, allow_pickle=False) as arrays:
                tables = [
                    NgramTable(*(arrays[f"{name}_{n}"] for name in NgramTable._fields))
                    for n in range(int(arrays["order"]))
                ]
                return cls(arrays["words"].tolist(), tables)
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise UserError(f"{path}: not a saved n-gram model") from error

    def save(self, path: str | Path) -> None:
        arrays: dict = {
            f"{name}_{n}": array
            for n, table in enumerate(self.tables)
            for name, array in table._asdict().items()
        }
        # An open file keeps NumPy from adding a suffix to the name.
        with open(path, "wb") as file:
            np.savez_compressed(file, words=self.words, order=len(self.tables), **arrays)

    @cached_property
    def signature(self) -> str:
        digest = hashlib.sha256("\n".join(self.words).encode(errors="backslashreplace"))
        for table in self.tables:
            for array in table:
                digest.update(array.tobytes())
        return f"{len(self.tables)}-gram-{digest.hexdigest()[:8]}"

    def perplexities(self, sentences: Sentences) -> np.ndarray:
        """Each sentence's perplexity, over its words and the end of the sentence."""
        ids, positions = pad(sentences, _word_ids(self.words, sentences))
        # Shape: (all tokens,). The row of the n-gram that ends at each token, or -1.
        rows = ids
        log_probs = self.tables[0].log_probs[ids].astype(float)
        for lower, table in zip(self.tables, self.tables[1:], strict=False):
            histories = np.where(positions > 0, np.roll(rows, 1), -1)
            log_probs[histories >= 0] += lower.backoffs[histories[histories >= 0]]
            rows = table.find(histories * len(self.words) + ids)
            log_probs[rows >= 0] = table.log_probs[rows[rows >= 0]]
        log_probs[positions == 0] = 0
        totals = np.add.reduceat(log_probs, np.flatnonzero(positions == 0))
        return 10 ** (-totals / (sentences.lengths + 1))


def _word_ids(words: Sequence[str], sentences: Sentences) -> np.ndarray:
    """Text that spells a reserved word, such as "<s>", is an unknown word."""
    index = {word: i for i, word in enumerate(words) if i >= len(RESERVED)}
    return np.array([index.get(word, UNKNOWN) for word in sentences.words], int)[sentences.ids]
