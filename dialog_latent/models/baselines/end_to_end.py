"""A reply model whose encoder and decoder train together."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.modules import Embedding
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example, Utterance
from dialog_latent.decoding.search import search
from dialog_latent.models.neural_model import NeuralModel
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.modules.conditions.condition import Condition, Conditions
from dialog_latent.modules.decoders.attention import Memory
from dialog_latent.modules.decoders.decoder import Decoder
from dialog_latent.modules.embedding import build_embedding
from dialog_latent.modules.encoders.sentence import SentenceEncoder, encode_distinct


class EndToEndModel(NeuralModel):
    """A subclass makes its parts with `new_encoder` and `new_decoder`. The methods that take a
    decoder and its codes join the `conditions` to those codes.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        embedding: Lazy[Embedding],
        encoder: Lazy[SentenceEncoder],
        decoder: Lazy[Decoder],
        conditions: Iterable[Lazy[Condition]] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.embedding = build_embedding(embedding, vocab)
        size, words = self.embedding.get_output_dim(), self.tokenization.size
        self.new_encoder = partial(encoder.construct, input_dim=size)
        self._new_decoder = partial(
            decoder.construct, tokenization=self.tokenization, embedding_dim=size, num_words=words
        )
        self.conditions = Conditions()
        if conditions:
            reader = self.new_encoder()
            for each in conditions:
                self.conditions.append(each.construct(vocab=vocab, input_dim=reader.output_dim))
            if any(condition.reads_text for condition in self.conditions):
                self.condition_encoder = reader

    def new_decoder(self, latent_dim: int, conditioned: bool = True) -> Decoder:
        return self._new_decoder(latent_dim=latent_dim + conditioned * self.conditions.output_dim)

    def utterance_vectors(self, utterances: Sequence[Utterance]) -> Tensor:
        sentences = [each.ids for each in utterances]
        return encode_distinct(self.condition_encoder, self.embedding.weight, sentences)

    def reconstruction(
        self,
        decoder: Decoder,
        codes: Tensor,
        examples: Sequence[Example],
        memory: Memory | None = None,
    ) -> Tensor:
        """-log p(reply | code), for each reply on average."""
        codes, replies = self.with_conditions(codes, examples), [e.reply.ids for e in examples]
        nll = decoder(self.embedding.weight, codes, replies, memory) / len(examples)
        self.means(nll=nll)
        return nll

    def likelihoods(
        self,
        decoder: Decoder,
        codes: Tensor,
        examples: Sequence[Example],
        memory: Memory | None = None,
        replies: Sequence[np.ndarray] = (),
    ) -> Tensor:
        """log p(reply | code) for each code; every example has equally many. Each code's reply is
        its example's, unless `replies` are given.
        """
        draws = len(codes) // len(examples)
        replies = replies or [example.reply.ids for example in examples for _ in range(draws)]
        codes = self.with_conditions(codes, examples)
        return decoder.log_likelihood(self.embedding.weight, codes, replies, memory)

    def write(
        self,
        decoder: Decoder,
        codes: Tensor,
        examples: Sequence[Example],
        options: ReplyOptions,
        memory: Memory | None = None,
    ) -> list[list[int]]:
        """A sentence for each code; every example has equally many."""
        codes = self.with_conditions(codes, examples)
        return search(
            lambda rows: decoder.start(
                self.embedding.weight, codes[rows], memory and memory.of(rows)
            ),
            len(codes),
            codes.device,
            self.tokenization,
            self.search_options(examples, options, len(codes) // len(examples)),
        ).sentences
