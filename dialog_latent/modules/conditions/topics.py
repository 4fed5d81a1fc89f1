"""Which words a context makes likely in its reply."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from allennlp.common import FromParams
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from torch import Tensor, nn

from dialog_latent.kernels.linear import Linear
from dialog_latent.scoring.idf import idf
from dialog_latent.text.tokenization import Tokenization

_KEYWORDS = 24


class Bags(NamedTuple):
    """Sets of weighted words, end to end."""

    words: Tensor
    weights: Tensor
    rows: Tensor
    offsets: Tensor

    @classmethod
    def of(
        cls,
        sentences: Sequence[np.ndarray],
        tokenization: Tokenization,
        device: torch.device,
        rows: Sequence[int] | None = None,
        weights: Sequence[float] | None = None,
        count: int | None = None,
    ) -> "Bags":
        """Each sentence's known words go into its row, with its weight; a repeated word keeps the
        weight that it had first. By default each sentence is a row of its own.
        """
        lengths = [len(sentence) for sentence in sentences]
        words = np.concatenate(sentences)
        bags = np.repeat(np.arange(len(sentences)) if rows is None else rows, lengths)
        values = np.ones(len(words)) if weights is None else np.repeat(weights, lengths)
        kept = np.unique(bags << 32 | words, return_index=True)[1]
        special = [tokenization.end, *tokenization.never_written]
        kept = kept[np.isin(words[kept], special, invert=True, kind="sort")]
        offsets = np.searchsorted(bags[kept], np.arange(count or len(sentences)))
        arrays = words[kept], values[kept].astype(np.float32), bags[kept], offsets
        return cls(*(torch.as_tensor(array, device=device) for array in arrays))


class TopicModel(nn.Module, FromParams):
    """A bag-of-words model of the reply: word frequency, plus association, plus copying.

    A sentence's code says little about its topic, which lies in its rare words; this reads them.
    Each context is `sources` bags, such as its query and each speaker's earlier turns.
    """

    log_prior: Tensor
    rarity: Tensor

    def __init__(
        self, num_words: int, sources: int, extra_dim: int, dim: int, dropout: float = 0.3
    ) -> None:
        super().__init__()
        self.output_dim = dim
        self._sources = sources
        self.vectors = nn.Parameter(torch.zeros(num_words, dim))
        self.dropout = nn.Dropout(dropout)
        self.mix = Linear(sources * dim + extra_dim, dim)
        self.associate = Linear(dim, num_words, bias=False, bounded=True)
        # How much likelier a word is for standing in each source: a + b * rarity + its own term.
        self.copy_by_rarity = nn.Parameter(torch.tensor([[0.0, 0.25]] * sources))
        self.copy_by_word = nn.Parameter(torch.zeros(num_words, sources))
        self.register_buffer("log_prior", torch.zeros(num_words))
        self.register_buffer("rarity", torch.zeros(num_words))
        self._inherited_words = 0

    def start_fine_tuning(self, old: "TopicModel") -> None:
        """Has `start_from` count again, and keep what was learned of the old model's words."""
        self._inherited_words = len(old.vectors)
        self.rarity.zero_()

    @torch.no_grad()
    def start_from(self, replies: Bags, passages: Bags) -> None:
        """Counts the training replies' words, and gives words of the same passages like vectors.

        The vectors are latent semantic analysis; a corpus this small cannot teach them otherwise.
        """
        words, dim = self.vectors.shape
        counts = np.bincount(replies.words.cpu().numpy(), minlength=words)
        self.log_prior.copy_(torch.as_tensor(np.log((counts + 0.5) / (counts + 0.5).sum())))
        self.rarity.copy_(torch.as_tensor(idf(counts, len(replies.offsets))))

        rows, columns = passages.rows.cpu().numpy(), passages.words.cpu().numpy()
        weights = idf(np.bincount(columns, minlength=words), len(passages.offsets))
        values = weights.astype(np.float32)[columns]
        tf_idf = normalize(csr_matrix((values, (rows, columns)), (len(passages.offsets), words)))
        # The first direction is word frequency, which says nothing of the topic.
        directions = randomized_svd(tf_idf, dim + 1, n_iter=3, random_state=0)[2][1:]
        vectors = self.vectors.new_tensor(normalize(directions.T))
        vectors = nn.functional.pad(vectors, (0, dim - vectors.size(1)))
        if known := self._inherited_words:
            # New words go through the linear map that best leads to the old ones' learned vectors.
            inverse = torch.linalg.pinv(vectors[:known], rtol=1e-2)
            for learned in (self.vectors, self.associate.weight):
                learned[known:] = vectors[known:] @ (inverse @ learned[:known])
            return
        self.vectors.copy_(vectors * 0.2 * dim**0.5)
        self.associate.weight.copy_(vectors)
        self.mix.weight[:, : self._sources * dim] = torch.eye(dim).repeat(1, self._sources) / 2

    @property
    def has_started(self) -> bool:
        return bool(self.rarity.any())

    def vector(self, context: Bags, extra: Tensor) -> Tensor:
        """Each context's topic. `context` has `sources` rows for each row of `extra`."""
        weights = context.weights * self.rarity[context.words]
        norms = weights.new_zeros(len(context.offsets)).index_add_(0, context.rows, weights**2)
        pooled = nn.functional.embedding_bag(
            context.words,
            self.vectors,
            context.offsets,
            mode="sum",
            per_sample_weights=weights * (norms[context.rows] + 1).rsqrt(),
        )
        features = torch.cat([pooled.view(len(extra), -1), extra], 1)
        return self.mix(self.dropout(features)).tanh()

    def forward(self, context: Bags, vector: Tensor) -> Tensor:
        """Each word's affinity, log p(word | context) - log p(word). shape: (contexts, words)"""
        rows = context.rows // self._sources
        source = context.rows % self._sources
        # Unlike plain indexing, index_select has a deterministic gradient.
        base, slope = self.copy_by_rarity.index_select(0, source).unbind(1)
        own = self.copy_by_word.view(-1).index_select(0, context.words * self._sources + source)
        copying = context.weights * (base + slope * self.rarity[context.words] + own)
        logits = self.associate(self.dropout(vector)) + self.log_prior
        places = rows * len(self.vectors) + context.words
        logits = logits.view(-1).index_add(0, places, copying).view_as(logits)
        return logits.log_softmax(1) - self.log_prior

    def keywords(self, affinity: Tensor) -> tuple[Tensor, Tensor]:
        """The words that most set each context's replies apart, and their affinities."""
        divergence = (affinity + self.log_prior).exp() * affinity
        words = divergence.topk(min(_KEYWORDS, affinity.size(1))).indices
        return words, affinity.gather(1, words)

    def gain(self, affinity: Tensor, replies: Bags) -> Tensor:
        """The nats for each reply that its context saves on its words. Training raises it."""
        return affinity[replies.rows, replies.words].sum() / len(affinity)
