"""Replies with what followed the most similar training queries."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.errors import UserError
from dialog_latent.files import atomic
from dialog_latent.models.dialog_model import DialogModel
from dialog_latent.models.reply_model import Generated, ReplyModel
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.scoring.idf import idf

_NEIGHBOURS = 50


@Model.register("retrieval")
class Retrieval(ReplyModel):
    """Cosines of TF-IDF vectors. Its archive holds the training text, as word ids."""

    decoding = "tf-idf"

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self.idf = torch.nn.Parameter(torch.zeros(self.tokenization.size), requires_grad=False)
        self._inherited: list[tuple[np.ndarray, np.ndarray]] = []
        self._file = self.assets.folder / "retrieval.npz"
        if self._file.exists():
            self._load_index()

    def start_fine_tuning(self, earlier: DialogModel) -> None:
        super().start_fine_tuning(earlier)
        self._inherited = cast(Retrieval, earlier)._pairs

    def start_training_run(self, fields: Sequence[Example]) -> None:
        """Storing the pairs is all the training there is."""
        super().start_training_run(fields)
        pairs = [*self._inherited, *((field.query.ids, field.reply.ids) for field in fields)]
        queries, replies = map(np.concatenate, zip(*pairs, strict=True))
        with atomic(self._file) as path:
            np.savez(path, queries=queries, replies=replies)
        self._load_index()
        self.finish_training_run()

    def score(self, examples: Sequence[Example]) -> Tensor:
        """Each reply's best cosine with the replies to the nearest queries."""
        scores = []
        for example in examples:
            near = self._nearest(example, _NEIGHBOURS, self._lengths >= 0)
            found = self._vectors(self._counts([self._replies[row] for row in near]))
            scores.append((found @ self._vectors(self._counts([example.reply.ids])).T).max())
        return torch.tensor(scores, dtype=torch.float32, device=self.device)

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        fits = (options.min_length <= self._lengths) & (self._lengths <= options.max_length)
        if not fits.any():
            raise UserError("no training reply has a length within min_length and max_length")
        sentences = []
        for example in examples:
            near = np.resize(
                self._nearest(example, options.num_responses, fits), options.num_responses
            )
            sentences += [self._replies[row].tolist() for row in near]
        return Generated(sentences)

    def _nearest(self, example: Example, count: int, allowed: np.ndarray) -> np.ndarray:
        """The rows of up to `count` allowed pairs, the most similar query first."""
        count = min(count, int(allowed.sum()))
        query = self._vectors(self._counts([example.query.ids]))
        similarity = np.where(allowed, (query @ self._queries).toarray()[0], -1)
        near = np.flatnonzero(similarity >= np.partition(similarity, -count)[-count])
        return near[np.argsort(-similarity[near], kind="stable")[:count]]

    def _load_index(self) -> None:
        with np.load(self._file) as stored:
            queries, replies = (
                np.split(ids, np.flatnonzero(ids == self.tokenization.end) + 1)[:-1]
                for ids in (stored["queries"], stored["replies"])
            )
        self._pairs = list(zip(queries, replies, strict=True))
        is_word = np.ones(len(self.idf), bool)
        is_word[[self.tokenization.end, *self.tokenization.never_written]] = False
        self._replies = [reply[is_word[reply]] for reply in replies]
        self._lengths = np.array([len(reply) for reply in self._replies])
        counts = self._counts(queries)
        self.idf.copy_(torch.as_tensor(is_word * (1 + idf(counts.getnnz(axis=0), len(queries)))))
        self._queries = self._vectors(counts).T.tocsr()

    def _counts(self, sentences: Sequence[np.ndarray]) -> csr_matrix:
        words = np.concatenate(sentences)
        rows = np.repeat(np.arange(len(sentences)), [len(each) for each in sentences])
        return csr_matrix((np.ones(len(words)), (rows, words)), (len(sentences), len(self.idf)))

    def _vectors(self, counts: csr_matrix) -> csr_matrix:
        counts.data *= self.idf.cpu().numpy()[counts.indices]
        return normalize(counts)
