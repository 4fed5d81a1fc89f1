"""The bag-of-words embedding scores of Liu et al. (2016): average, extrema and greedy matching."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from dialog_latent.errors import UserError
from dialog_latent.scoring.lines import numbered_lines
from dialog_latent.scoring.metric import Column, ReplyMetric, ReplyScores, Unavailable
from dialog_latent.scoring.pretrained import short_name
from dialog_latent.scoring.registry import register
from dialog_latent.scoring.reply_set import ReplySet
from dialog_latent.scoring.statistics.statistic import Measures, divide, mean


@register("embedding")
class EmbeddingSimilarity(ReplyMetric):
    group = "Word vectors"
    columns: ClassVar = {
        f"embedding_{name}": Column(f"Embedding {name}", explanation, heading=name.title())
        for name, explanation in {
            "average": "The cosine of a reply's mean word vector with its best reference's.",
            "extrema": "The cosine of a reply's extreme word vector values with a reference's.",
            "greedy": "The mean cosine of each word with its closest word in the other sentence.",
        }.items()
    }
    needs_references = True
    added_by = "word_vectors"

    def __init__(self, word_vectors: str | Path | None = None) -> None:
        self.path = word_vectors
        self.signature = short_name(word_vectors) if word_vectors else None
        self._words: Sequence[str] | None = None

    def each_reply(self, replies: ReplySet) -> ReplyScores:
        if not self.path:
            raise Unavailable("needs a word-vector file (--word-vectors)")
        if self._words is not (words := replies.sentences.words):  # The floors share them.
            self._vectors, self._words = read_word_vectors(self.path, words), words
        scores = _each_pair(replies, self._vectors).T
        return dict(zip(self.columns, map(replies.best_of_each_reply, scores), strict=True))

    def measure(self, replies: ReplySet) -> Measures:
        scores = self.each_reply(replies)
        return {key: mean(replies.replies.mean(values)) for key, values in scores.items()}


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


def _each_pair(replies: ReplySet, vectors: np.ndarray) -> np.ndarray:
    """Words without a vector are skipped, and a sentence with no others scores 0."""
    sentences = replies.sentences
    known, units = np.count_nonzero(vectors, axis=1) > 0, _unit(vectors)

    def words(row: int) -> np.ndarray:
        ids = sentences.word_ids(row)
        return ids[known[ids]]

    scores = np.zeros((len(replies.pairs[0]), 3))
    for pair, rows in enumerate(zip(*replies.pair_rows, strict=True)):
        ours, theirs = map(words, rows)
        if len(ours) and len(theirs):
            average, extrema = (_pooled(vectors[ours]) * _pooled(vectors[theirs])).sum(axis=1)
            cosines = units[ours] @ units[theirs].T
            greedy = (cosines.max(axis=0).mean() + cosines.max(axis=1).mean()) / 2
            scores[pair] = average, extrema, greedy
    return scores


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
