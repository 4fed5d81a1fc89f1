"""What a reply depends on besides its query, as a vector."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, cast

import torch
from allennlp.common import Registrable
from torch import Tensor, nn

if TYPE_CHECKING:
    from dialog_latent.dataset_readers.fields import Example, Utterance

Encode = Callable[[Sequence["Utterance"]], Tensor]
"""The model's vector for each utterance. In a two-stage model it is the posterior's mean."""


class Condition(nn.Module, Registrable):
    """One of a config's `conditions`. A subclass sets `output_dim` and writes `forward`.

    Its constructor may ask for `vocab`, and for `input_dim`, the size of an utterance's vector.
    """

    output_dim: int
    reads_text = True
    """If false, it never calls `encode`, and a baseline builds no encoder for it."""

    def start_training_run(self, examples: Sequence["Example"]) -> None:
        """Called with all the training data, also when a run is recovered or fine-tuned."""

    def forward(self, examples: Sequence["Example"], encode: Encode) -> Tensor:
        """A row for each example. It must not read the example's reply."""
        raise NotImplementedError


class Conditions(nn.ModuleList):
    def __iter__(self) -> Iterator[Condition]:
        return cast(Iterator[Condition], super().__iter__())

    @property
    def output_dim(self) -> int:
        return sum(condition.output_dim for condition in self)

    def forward(self, rows: Tensor, examples: Sequence["Example"], encode: Encode) -> Tensor:
        """Joins each example's vectors to its `rows`, of which every example has equally many."""
        if not self:
            return rows
        vectors = torch.cat([condition(examples, encode) for condition in self], 1)
        return torch.cat([rows, vectors.repeat_interleave(len(rows) // len(examples), 0)], 1)
