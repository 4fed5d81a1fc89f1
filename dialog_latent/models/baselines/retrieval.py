"""Replies with what followed the most similar training queries."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.errors import UserError
from dialog_latent.files import atomic
from dialog_latent.kernels.packing import BOUNDARY, UNKNOWN
from dialog_latent.models.reply_model import Generated, ReplyModel
from dialog_latent.models.reply_options import ReplyOptions


@Model.register("retrieval")
class Retrieval(ReplyModel):
    """Cosines of TF-IDF vectors. Its archive holds the training text, as word ids."""

    decoding = "tf-idf"

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self.idf = torch.nn.Parameter(torch.zeros(vocab.get_vocab_size()), requires_grad=False)
        self._file = self.assets.folder / "retrieval.npz"
        if self._file.exists():
            self._load_index()

    def start_training_run(self, fields: Sequence[Example]) -> None:
        """Storing the pairs is all the training there is."""
        with atomic(self._file) as path:
            queries, replies = [f.query.ids for f in fields], [f.reply.ids for f in fields]
            np.savez(path, queries=np.concatenate(queries), replies=np.concatenate(replies))
        self._load_index()

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        fits = (options.min_length <= self._lengths) & (self._lengths <= options.max_length)
        if not fits.any():
            raise UserError("no training reply has a length within min_length and max_length")
        count = min(options.num_responses, int(fits.sum()))
        sentences = []
        for example in examples:
            query = self._vectors(self._counts([example.query.ids]))
            similarity = np.where(fits, (query @ self._queries).toarray()[0], -1)
            near = np.flatnonzero(similarity >= np.partition(similarity, -count)[-count])
            near = near[np.argsort(-similarity[near], kind="stable")[:count]]
            sentences += [
                self._replies[row].tolist() for row in np.resize(near, options.num_responses)
            ]
        return Generated(sentences)

    def _load_index(self) -> None:
        with np.load(self._file) as stored:
            queries, replies = (
                np.split(ids, np.flatnonzero(ids == BOUNDARY) + 1)[:-1]
                for ids in (stored["queries"], stored["replies"])
            )
        self._replies = [reply[reply > UNKNOWN] for reply in replies]
        self._lengths = np.array([len(reply) for reply in self._replies])
        counts = self._counts(queries)
        idf = 1 + np.log((1 + len(queries)) / (1 + counts.getnnz(axis=0)))
        idf[[BOUNDARY, UNKNOWN]] = 0
        self.idf.copy_(torch.as_tensor(idf))
        self._queries = self._vectors(counts).T.tocsr()

    def _counts(self, sentences: Sequence[np.ndarray]) -> csr_matrix:
        words = np.concatenate(sentences)
        rows = np.repeat(np.arange(len(sentences)), [len(each) for each in sentences])
        return csr_matrix((np.ones(len(words)), (rows, words)), (len(sentences), len(self.idf)))

    def _vectors(self, counts: csr_matrix) -> csr_matrix:
        counts.data *= self.idf.cpu().numpy()[counts.indices]
        return normalize(counts)
