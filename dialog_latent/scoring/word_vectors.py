"""The bag-of-words embedding scores of Liu et al. (2016): average, extrema and greedy matching."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dialog_latent.errors import UserError
from dialog_latent.scoring.lines import numbered_lines
from dialog_latent.scoring.reply_set import ReplySet
from dialog_latent.scoring.statistics.statistic import Measures, divide, mean

KEYS = ("embedding_average", "embedding_extrema", "embedding_greedy")


def read_word_vectors(path: str | Path, words: Sequence[str]) -> np.ndarray:
    """A row for each word, from GloVe, word2vec or fastText text; zeros for a word it lacks."""
    wanted = {word: row for row, word in enumerate(words)}
    vectors = None
    for number, line in numbered_lines(path):
        word, *rest = line.replace("\t", " ").split(" ", 1)
        if vectors is None:
            fields = "".join(rest).split()
            if len(fields) == 1 and word.isdigit() and fields[0].isdigit():
                vectors = np.zeros((len(words), int(fields[0])))  # The "count size" header.
                continue
            vectors = np.zeros((len(words), len(fields)))
        if word in wanted:
            vector = _numbers("".join(rest).split())
            if vector is None and len("".join(rest).split()) > vectors.shape[1]:
                continue  # GloVe has a few entries with spaces in them, such as ". . ."
            if vector is None or len(vector) != vectors.shape[1]:
                raise UserError(
                    f"{path}, line {number}: expected a word and {vectors.shape[1]} numbers"
                )
            vectors[wanted.pop(word)] = vector
    if vectors is None or not vectors.any():
        raise UserError(f"{path}: holds a vector for none of the words being scored")
    return vectors


def embedding_scores(replies: ReplySet, vectors: np.ndarray) -> Measures:
    """Words without a vector are skipped, and a sentence with no others scores 0."""
    sentences = replies.sentences
    known, units = np.count_nonzero(vectors, axis=1) > 0, _unit(vectors)

    def words(row: int) -> np.ndarray:
        ids = sentences.word_ids(row)
        return ids[known[ids]]

    scores = np.zeros((len(replies.pairs[0]), len(KEYS)))
    for pair, rows in enumerate(zip(*replies.pair_rows, strict=True)):
        ours, theirs = map(words, rows)
        if len(ours) and len(theirs):
            average, extrema = (_pooled(vectors[ours]) * _pooled(vectors[theirs])).sum(axis=1)
            cosines = units[ours] @ units[theirs].T
            greedy = (cosines.max(axis=0).mean() + cosines.max(axis=1).mean()) / 2
            scores[pair] = average, extrema, greedy
    return {key: mean(replies.best_reference(scores[:, i])) for i, key in enumerate(KEYS)}


def _pooled(vectors: np.ndarray) -> np.ndarray:
    """A sentence's average and extrema, as unit vectors."""
    high, low = vectors.max(axis=0), vectors.min(axis=0)
    return _unit(np.array([vectors.sum(axis=0), np.where(high >= -low, high, low)]))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return divide(vectors, np.linalg.norm(vectors, axis=1, keepdims=True))


def _numbers(fields: Sequence[str]) -> np.ndarray | None:
    try:
        numbers = np.array(fields, float)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None
