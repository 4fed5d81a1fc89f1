"""How well a sentence autoencoder uses its latent space."""

from collections.abc import Sequence

import torch
from allennlp.training.metrics import Metric
from torch import Tensor

from dialog_latent.scoring.metrics.bleu import corpus_bleu


@Metric.register("active_units")
class ActiveUnits(Metric):
    """The number of latent dimensions whose posterior mean has a variance above 0.01."""

    def __init__(self) -> None:
        self._means: list[Tensor] = []

    def __call__(self, means: Tensor) -> None:  # type: ignore[override]
        self._means.append(means.detach())

    def get_metric(self, reset: bool = False) -> float:
        active = (torch.cat(self._means).var(0, unbiased=False) > 0.01).sum()
        if reset:
            self.reset()
        return float(active)

    def reset(self) -> None:
        self._means = []


@Metric.register("reconstruction_bleu")
class ReconstructionBleu(Metric):
    """Corpus BLEU-4 of decoded token lists against the sentences that were encoded."""

    def __init__(self) -> None:
        self._decoded: list[Sequence[str]] = []
        self._originals: list[Sequence[str]] = []

    @property
    def count(self) -> int:
        return len(self._decoded)

    def __call__(  # type: ignore[override]
        self, decoded: Sequence[Sequence[str]], originals: Sequence[Sequence[str]]
    ) -> None:
        self._decoded += decoded
        self._originals += originals

    def get_metric(self, reset: bool = False) -> float:
        bleu = corpus_bleu(self._decoded, self._originals)
        if reset:
            self.reset()
        return bleu

    def reset(self) -> None:
        self._decoded, self._originals = [], []
