"""Who replies, as a learned vector (Li et al. 2016)."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from dialog_latent.modules.conditions.condition import Condition, Encode

if TYPE_CHECKING:
    from dialog_latent.dataset_readers.fields import Example

_FREE, _NOBODY = 0, -1


@Condition.register("speaker")
class SpeakerEmbedding(Condition):
    """The `max_speakers` who reply most in training get a vector each. All others share one, which
    training also gives to a known speaker with the chance `dropout`.
    """

    reads_text = False
    speakers: Tensor
    """A digest of the name that each vector after the shared one stands for."""

    def __init__(self, dim: int = 32, max_speakers: int = 256, dropout: float = 0.1) -> None:
        super().__init__()
        self.output_dim, self._dropout = dim, dropout
        self.vectors = nn.Embedding(1 + max_speakers, dim)
        nn.init.normal_(self.vectors.weight, std=0.3)
        self.register_buffer("speakers", torch.full((max_speakers,), _FREE))

    def start_training_run(self, examples: Sequence["Example"]) -> None:
        known = [each for each in self.speakers.tolist() if each != _FREE]
        names = Counter(example.conditions.speaker for example in examples)
        by_frequency = [_digest(name) for name, _ in names.most_common() if name]
        chosen = list(dict.fromkeys(known + by_frequency))[: len(self.speakers)]
        self.speakers[: len(chosen)] = self.speakers.new_tensor(chosen)

    def forward(self, examples: Sequence["Example"], encode: Encode) -> Tensor:
        wanted = self.speakers.new_tensor([_digest(each.conditions.speaker) for each in examples])
        found, places = (wanted[:, None] == self.speakers).max(1)
        if self.training:
            found &= torch.rand(len(found), device=found.device) >= self._dropout
        return self.vectors(torch.where(found, 1 + places, 0))


def _digest(name: str) -> int:
    if not name:
        return _NOBODY
    key = hashlib.blake2b(name.encode(errors="replace"), digest_size=7).digest()
    return 1 + int.from_bytes(key, "little")
