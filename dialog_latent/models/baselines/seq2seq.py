"""Sutskever et al. (2014), with optional attention and MMI reranking (Li et al. 2016)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.models.baselines.end_to_end import EndToEndModel
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.modules.decoders.attention import Memory
from dialog_latent.modules.decoders.encoder_decoder import EncoderDecoder

_SCORED_AT_ONCE = 16


@Model.register("seq2seq")
class Seq2Seq(EndToEndModel):
    """With an `mmi_weight` w, a second model learns p(query | reply). Of `candidates` times as
    many replies, those win with the highest

        (1 - w) log p(reply | query) + w log p(query | reply) + length_bonus * tokens.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        code_dim: int,
        attention: bool = False,
        mmi_weight: float = 0.0,
        length_bonus: float = 0.0,
        candidates: int = 2,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)

        def new_model(conditioned: bool) -> EncoderDecoder:
            decoder = self.new_decoder(code_dim, conditioned)
            return EncoderDecoder(self.new_encoder(), decoder, code_dim, attention)

        self.replier = new_model(conditioned=True)
        self.asker = new_model(conditioned=False) if mmi_weight else None
        self._mmi_weight, self._length_bonus = mmi_weight, length_bonus
        self._candidates = candidates if mmi_weight else 1
        self.decoding += "-mmi" if mmi_weight else ""

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        embedding, queries = self.embedding.weight, [example.query.ids for example in examples]
        codes, memory = self.replier.encode(embedding, queries)
        nll = self.reconstruction(self.replier.decoder, codes, examples, memory)
        if self.asker is None:
            return nll
        codes, memory = self.asker.encode(embedding, [example.reply.ids for example in examples])
        return nll + self.asker.decoder(embedding, codes, queries, memory) / len(examples)

    def log_likelihood(self, examples: Sequence[Example]) -> Tensor:
        codes, memory = self._encode(examples)
        return self.likelihoods(self.replier.decoder, codes, examples, memory)

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        draws = options.num_responses * self._candidates
        codes, memory = self._encode(examples, draws)
        sentences = self.write(self.replier.decoder, codes, examples, options, memory)
        if self.asker is None:
            return Generated(sentences)
        scores = [
            self.mutual_information(examples[start:stop], sentences[start * draws : stop * draws])
            for start in range(0, len(examples), _SCORED_AT_ONCE)
            for stop in [start + _SCORED_AT_ONCE]
        ]
        best = torch.cat(scores).view(-1, draws).topk(options.num_responses).indices.tolist()
        return Generated([sentences[i * draws + j] for i, row in enumerate(best) for j in row])

    def mutual_information(self, examples: Sequence[Example], sentences: list[list[int]]) -> Tensor:
        assert self.asker is not None
        embedding, draws = self.embedding.weight, len(sentences) // len(examples)
        replies = [np.array([*sentence, self.tokenization.end]) for sentence in sentences]
        codes, memory = self._encode(examples, draws)
        forward = self.likelihoods(self.replier.decoder, codes, examples, memory, replies)

        queries = [example.query.ids for example in examples for _ in range(draws)]
        codes, memory = self.asker.encode(embedding, replies)
        backward = self.asker.decoder.log_likelihood(embedding, codes, queries, memory)
        lengths = forward.new_tensor([len(sentence) for sentence in sentences])
        return self._length_bonus * lengths + torch.lerp(forward, backward, self._mmi_weight)

    def _encode(self, examples: Sequence[Example], draws: int = 1) -> tuple[Tensor, Memory | None]:
        queries = [example.query.ids for example in examples]
        return self.replier.encode(self.embedding.weight, queries, draws)
