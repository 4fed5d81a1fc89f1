"""Sutskever et al. (2014), with optional attention and MMI reranking (Li et al. 2016)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.kernels.packing import BOUNDARY
from dialog_latent.models.baselines.end_to_end import EndToEndModel
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions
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

        def new_model() -> EncoderDecoder:
            decoder = self.new_decoder(latent_dim=code_dim)
            return EncoderDecoder(self.new_encoder(), decoder, attention)

        self.replier = new_model()
        self.asker = new_model() if mmi_weight else None
        self._mmi_weight, self._length_bonus = mmi_weight, length_bonus
        self._candidates = candidates if mmi_weight else 1
        self.decoding += "-mmi" if mmi_weight else ""

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        queries, replies = [e.query.ids for e in examples], [e.reply.ids for e in examples]
        nll = self.replier(self.embedding.weight, queries, replies)[0] / len(examples)
        self.means(nll=nll)
        if self.asker is None:
            return nll
        return nll + self.asker(self.embedding.weight, replies, queries)[0] / len(examples)

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        queries = [example.query.ids for example in examples]
        draws = options.num_responses * self._candidates
        codes, readout = self.replier.condition(self.embedding.weight, queries, draws)
        sentences = self.write(self.replier.decoder, codes, examples, options, readout)
        if self.asker is None:
            return Generated(sentences)
        scores = [
            self.mutual_information(queries[start:stop], sentences[start * draws : stop * draws])
            for start in range(0, len(queries), _SCORED_AT_ONCE)
            for stop in [start + _SCORED_AT_ONCE]
        ]
        best = torch.cat(scores).view(-1, draws).topk(options.num_responses).indices.tolist()
        return Generated([sentences[i * draws + j] for i, row in enumerate(best) for j in row])

    def mutual_information(self, queries: list[np.ndarray], sentences: list[list[int]]) -> Tensor:
        assert self.asker is not None
        replies = [np.array([*sentence, BOUNDARY]) for sentence in sentences]
        repeated = [query for query in queries for _ in range(len(replies) // len(queries))]
        forward = self.replier(self.embedding.weight, queries, replies)[1]
        backward = self.asker(self.embedding.weight, replies, repeated)[1]
        lengths = forward.new_tensor([len(sentence) for sentence in sentences])
        return self._length_bonus * lengths - torch.lerp(forward, backward, self._mmi_weight)
