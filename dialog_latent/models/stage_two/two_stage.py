"""A reply model on top of a frozen sentence VAE."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example, Utterance
from dialog_latent.models.neural_model import NeuralModel
from dialog_latent.models.stage_two.frozen_vae import load_stage_one
from dialog_latent.modules.conditions.condition import Condition, Conditions
from dialog_latent.modules.decoders.decoder import sum_by_sentence
from dialog_latent.modules.frozen import HasFrozenParts
from dialog_latent.modules.latents.gaussian import Gaussian

_TOKENS_AT_ONCE = 4096


class TwoStageModel(HasFrozenParts, NeuralModel):
    """Holds stage 1, and encodes each training utterance only once.

    # Parameters

    pretrained_file : Stage 1's archive. AllenNLP drops this key when it loads stage 2's.
    allow_other_data : Accept a stage 1 that was trained on another corpus.
    conditions : What both players see besides the query. The generator trains them.
    """

    frozen_parts = ("vae",)
    caches_posteriors = True

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        pretrained_file: str | None = None,
        allow_other_data: bool = False,
        conditions: Iterable[Lazy[Condition]] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, serialization_dir=serialization_dir, **kwargs)
        self.vae = load_stage_one(pretrained_file, vocab, serialization_dir, allow_other_data)
        self.conditions = Conditions(
            each.construct(vocab=vocab, input_dim=self.vae.latent_dim) for each in conditions
        )
        self._rows: dict[str, int] = {}
        self._posteriors = torch.empty(0)

    def start_training_run(self, fields: Sequence[Example]) -> None:
        super().start_training_run(fields)
        if self.caches_posteriors:
            known = {u.text: u for example in fields for u in (*example.context, example.reply)}
            self._rows, self._posteriors = self._encode_distinct(list(known.values()))

    def finish_training_run(self) -> None:
        super().finish_training_run()
        self._rows, self._posteriors = {}, torch.empty(0)

    def posterior(self, utterances: Sequence[Utterance]) -> Gaussian:
        """q(z | s) for each utterance."""
        cached = self.training and self._rows
        rows, table = (
            (self._rows, self._posteriors) if cached else self._encode_distinct(utterances)
        )
        index = torch.tensor([rows[each.text] for each in utterances], dtype=torch.long)
        return Gaussian.of(table.index_select(0, index.to(table.device)))

    def utterance_vectors(self, utterances: Sequence[Utterance]) -> Tensor:
        return self.posterior(utterances).mean

    def likelihoods(self, codes: Tensor, examples: Sequence[Example]) -> Tensor:
        """log p(reply | code, context) for each code; every example has equally many."""
        contexts = [example for example in examples for _ in range(len(codes) // len(examples))]
        replies = [example.reply for example in contexts]
        tokens = self.vae.log_probabilities(codes, replies, contexts)
        return sum_by_sentence(tokens, [reply.ids for reply in replies])

    def reference_codes(self, examples: Sequence[Example]) -> Tensor:
        return self.posterior([example.reply for example in examples]).mean

    @torch.no_grad()
    def _encode_distinct(self, utterances: Sequence[Utterance]) -> tuple[dict[str, int], Tensor]:
        ordered = sorted({each.text: each for each in utterances}.values(), key=len)
        table = torch.empty(len(ordered), 2 * self.vae.latent_dim, device=self.device)
        batches = np.cumsum([len(each) + 1 for each in ordered]) // _TOKENS_AT_ONCE
        starts = np.unique(batches, return_index=True)[1].tolist()
        for start, stop in pairwise([*starts, len(ordered)]):
            table[start:stop] = torch.cat(self.vae.encode(ordered[start:stop]), 1)
        return {each.text: row for row, each in enumerate(ordered)}, table
