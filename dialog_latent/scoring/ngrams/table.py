"""How a back-off language model stores the n-grams of one order."""

from typing import NamedTuple

import numpy as np

from dialog_latent.scoring.sentences import Sentences

RESERVED = ("<unk>", "<s>", "</s>")
UNKNOWN, START, END = range(len(RESERVED))


class NgramTable(NamedTuple):
    keys: np.ndarray
    """Sorted. The history's row in the table below, times the vocabulary size, plus the word."""
    log_probs: np.ndarray
    """Base 10, as in ARPA files."""
    backoffs: np.ndarray

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The row of each key, or -1."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        rows = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[rows] == keys, rows, -1)


def pad(sentences: Sentences, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ids with START and END around each sentence, and each one's position in its sentence."""
    lengths = sentences.lengths + 2
    positions = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    padded = np.where(positions == 0, START, END)
    padded[(positions > 0) & (np.roll(positions, -1) > 0)] = ids
    return padded, positions
