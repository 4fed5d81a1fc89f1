"""The utterance encoder and context network that the hierarchical models share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from allennlp.data import Vocabulary
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.kernels.packing import Packing
from dialog_latent.models.baselines.end_to_end import EndToEndModel
from dialog_latent.models.baselines.threads import Threads
from dialog_latent.modules.encoders.sentence import encode_distinct
from dialog_latent.modules.lstm import Lstm


class Encoded(NamedTuple):
    threads: Threads
    turns: Tensor
    """A vector for each of `threads.turns`."""
    replies: Tensor
    """A vector for each example's reply, if those were asked for."""


class HierarchicalModel(EndToEndModel):
    """Encodes each utterance of a batch once, and reads each dialog once.

    A context's vector has `context_dim` numbers, and a flag for whether the speaker stays the same.
    """

    def __init__(
        self, vocab: Vocabulary, context_dim: int, thread_dim: int = 0, **kwargs: Any
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.encoder = self.new_encoder()
        self.turn_dim, self.condition_dim = self.encoder.output_dim, context_dim + 1
        self.context = Lstm(self.turn_dim + 1, context_dim, constant_dim=thread_dim)

    def encode(self, examples: Sequence[Example], with_replies: bool = False) -> Encoded:
        threads = Threads(examples, join=self.training)
        wanted = threads.turns + [example.reply for example in examples if with_replies]
        vectors = encode_distinct(
            self.encoder, self.embedding.weight, [each.ids for each in wanted]
        )
        return Encoded(threads, vectors[: len(threads.turns)], vectors[len(threads.turns) :])

    def read_context(
        self, examples: Sequence[Example], encoded: Encoded, thread_codes: Tensor | None = None
    ) -> Tensor:
        """Each example's context vector. It has seen no turn after the example's query."""
        threads, turns, _ = encoded
        inputs = torch.cat([turns, turns.new_tensor(threads.speaker_changes)[:, None]], 1)
        packing = Packing(threads.lengths, self.device)
        states = self.context(inputs, packing.forward, packing, thread_codes)
        states = states.index_select(0, packing.forward.argsort()[threads.queries]).float()
        same_speaker = turns.new_tensor([example.own_turns[-1] for example in examples])
        return torch.cat([states, same_speaker[:, None]], 1)
