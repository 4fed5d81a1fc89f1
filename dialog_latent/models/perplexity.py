"""A model's perplexity on held-out replies."""

import math
from collections.abc import Sequence

from allennlp.training.metrics import Metric
from torch import Tensor

from dialog_latent.dataset_readers.fields import Utterance

_MOST_NATS = 700.0  # Any more would overflow a float.


class HeldOutPerplexity(Metric):
    """`perplexity` is for each word of the true replies, a reply's end counting as one more.
    `loss` is the nats for each reply.

    Words are those of the model's cleaning, whatever it reads, so word and piece models share a
    scale. A word model has an advantage on the `unknown_rate` of them that it need not spell.
    """

    def __init__(self, unknown: int | None) -> None:
        self._unknown = unknown
        self._total: Tensor | float = 0.0
        self._replies = self._words = self._unknown_words = 0

    def __call__(  # type: ignore[override]
        self, log_likelihoods: Tensor, replies: Sequence[Utterance]
    ) -> None:
        self._total = self._total + log_likelihoods.detach().double().sum()
        self._replies += len(replies)
        self._words += sum(reply.count_words() + 1 for reply in replies)
        self._unknown_words += sum(int((reply.ids == self._unknown).sum()) for reply in replies)

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        if not reset or not self._words:
            return {}
        nats = min(-float(self._total) / self._words, _MOST_NATS)
        metrics = {"perplexity": math.exp(nats), "unknown_rate": self._unknown_words / self._words}
        metrics["loss"] = -float(self._total) / self._replies
        self.reset()
        return metrics

    def reset(self) -> None:
        self._total = 0.0
        self._replies = self._words = self._unknown_words = 0
