"""A reply model whose encoder and decoder train together."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.modules import Embedding
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.decoding.search import search
from dialog_latent.decoding.strategies import Greedy, Strategy
from dialog_latent.models.reply_model import ReplyModel
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.modules.decoders.lstm import Decoder, Readout
from dialog_latent.modules.embedding import build_embedding
from dialog_latent.modules.encoders.sentence import SentenceLstm


class EndToEndModel(ReplyModel):
    """A subclass makes its parts with `new_encoder` and `new_decoder`."""

    def __init__(
        self,
        vocab: Vocabulary,
        embedding: Lazy[Embedding],
        encoder: Lazy[SentenceLstm],
        decoder: Lazy[Decoder],
        decoding: Strategy = Greedy(),  # noqa: B008 (it has no state)
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.embedding = build_embedding(embedding, vocab)
        size, words = self.embedding.get_output_dim(), vocab.get_vocab_size()
        self.new_encoder = partial(encoder.construct, input_dim=size)
        self._new_decoder = partial(decoder.construct, embedding_dim=size, num_words=words)
        self._strategy, self.decoding = decoding, str(decoding)

    def new_decoder(self, latent_dim: int) -> Decoder:
        decoder = self._new_decoder(latent_dim=latent_dim)
        decoder.softmax.start_from_zipf()
        return decoder

    def reconstruction(
        self, decoder: Decoder, codes: Tensor, examples: Sequence[Example]
    ) -> Tensor:
        """-log p(reply | code), for each reply on average."""
        total, _ = decoder(self.embedding.weight, codes, [each.reply.ids for each in examples])
        self.means(nll=total / len(examples))
        return total / len(examples)

    def write(
        self,
        decoder: Decoder,
        codes: Tensor,
        examples: Sequence[Example],
        options: ReplyOptions,
        readout: Readout | None = None,
    ) -> list[list[int]]:
        """A sentence for each code; every example has equally many."""
        draws = len(codes) // len(examples)
        # Another seed than the latent noise has, so that the two are independent.
        noise = partial(self.noise, examples, ~options.seed, draws)
        choice = self._strategy.start(codes, draws, options.max_length, noise)
        bounds = options.min_length, options.max_length
        return search(decoder, self.embedding.weight, codes, *bounds, None, choice, readout)
