"""Sentences to vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from allennlp.common import Params, Registrable
from allennlp.modules import Seq2VecEncoder
from torch import Tensor, nn

from dialog_latent.errors import UserError
from dialog_latent.kernels.packing import Packing
from dialog_latent.modules.embedding import look_up
from dialog_latent.modules.lstm import Lstm, read_both_ways


class SentenceEncoder(nn.Module, Registrable):
    """A subclass sets `output_dim` and writes `forward`. Its constructor may ask for `input_dim`,
    the size of a word vector. A `type` may also name one of AllenNLP's `Seq2VecEncoder`s.
    """

    default_implementation = "bilstm"
    output_dim: int
    bounded = False
    """Whether every output lies within [-1, 1]."""

    def forward(self, embedding: Tensor, sentences: Sequence[np.ndarray]) -> Tensor:
        """A row for each sentence. `embedding` is the model's table of word vectors."""
        raise NotImplementedError

    def with_words(
        self, embedding: Tensor, sentences: Sequence[np.ndarray]
    ) -> tuple[Tensor, Tensor]:
        """The same, and a row for each token of each sentence in turn."""
        raise UserError("attention needs an encoder with a vector for each word, such as bilstm")

    @classmethod
    def list_available(cls) -> list[str]:
        return [*super().list_available(), *Seq2VecEncoder.list_available()]

    @classmethod
    def resolve_class_name(cls, name: str) -> tuple[Any, str | None]:
        if name in Seq2VecEncoder.list_available() and name not in super().list_available():
            return Seq2VecEncoder.resolve_class_name(name)
        return super().resolve_class_name(name)

    @classmethod
    def from_params(cls, params: Params, *args: Any, **extras: Any) -> Any:
        if cls is not SentenceEncoder:
            return super().from_params(params, *args, **extras)
        # AllenNLP's encoders have three names for the size of their input.
        sizes = dict.fromkeys(("embedding_dim", "input_size"), extras.get("input_dim"))
        encoder = super().from_params(params, *args, **sizes | extras)
        return Seq2VecAdapter(encoder) if isinstance(encoder, Seq2VecEncoder) else encoder


@SentenceEncoder.register("bilstm")
class BiLstmEncoder(SentenceEncoder):
    """The last states of an LSTM in each direction."""

    bounded = True

    def __init__(self, input_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.rightward, self.leftward = Lstm(input_dim, hidden_dim), Lstm(input_dim, hidden_dim)
        self.output_dim = 2 * hidden_dim

    def forward(self, embedding: Tensor, sentences: Sequence[np.ndarray]) -> Tensor:
        return self._read(embedding, sentences)[0]

    def with_words(
        self, embedding: Tensor, sentences: Sequence[np.ndarray]
    ) -> tuple[Tensor, Tensor]:
        last, (rightward, leftward), packing = self._read(embedding, sentences)
        rightward = rightward.index_select(0, packing.forward.argsort())
        leftward = leftward.index_select(0, packing.backward.argsort())
        return last, torch.cat([rightward, leftward], 1).float()

    def _read(
        self, embedding: Tensor, sentences: Sequence[np.ndarray]
    ) -> tuple[Tensor, list[Tensor], Packing]:
        ids = torch.as_tensor(np.concatenate(sentences), device=embedding.device)
        packing = Packing([len(sentence) for sentence in sentences], embedding.device)
        vectors, index = look_up(embedding, ids)
        return *read_both_ways(self.rightward, self.leftward, vectors, index, packing), packing


class Seq2VecAdapter(SentenceEncoder):
    """Gives one of AllenNLP's encoders the padded batch and the mask that it expects."""

    def __init__(self, encoder: Seq2VecEncoder) -> None:
        super().__init__()
        self.encoder, self.output_dim = encoder, encoder.get_output_dim()
        # A convolution fails on a batch that is shorter than its filters.
        convolutions = (each for each in self.modules() if isinstance(each, nn.Conv1d))
        self._least_length = max((each.kernel_size[0] for each in convolutions), default=1)

    def forward(self, embedding: Tensor, sentences: Sequence[np.ndarray]) -> Tensor:
        lengths = np.array([len(sentence) for sentence in sentences])
        words = np.arange(max(lengths.max(), self._least_length)) < lengths[:, None]
        padded = np.zeros(words.shape, np.int64)
        padded[words] = np.concatenate(sentences)
        ids, mask = (torch.as_tensor(each, device=embedding.device) for each in (padded, words))
        return self.encoder(nn.functional.embedding(ids, embedding), mask)


def encode_distinct(
    encoder: SentenceEncoder, embedding: Tensor, sentences: Sequence[np.ndarray]
) -> Tensor:
    """What `encoder` gives, with a sentence that comes several times read only once."""
    keys = [sentence.tobytes() for sentence in sentences]
    distinct = dict(zip(keys, sentences, strict=True))
    rows = {key: row for row, key in enumerate(distinct)}
    index = torch.tensor([rows[key] for key in keys], device=embedding.device)
    return encoder(embedding, list(distinct.values())).index_select(0, index)
