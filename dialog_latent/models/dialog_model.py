"""What every model of the plugin shares."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model

from dialog_latent import hardware
from dialog_latent.archives.assets import Assets
from dialog_latent.dataset_readers.fields import Utterance
from dialog_latent.metrics.means import Means
from dialog_latent.text.casing import Casing
from dialog_latent.text.tokenization import Words


class DialogModel(Model):
    """Knows how its text becomes ids, and keeps running diagnostics."""

    def __init__(self, vocab: Vocabulary, serialization_dir: str, **kwargs: Any) -> None:
        super().__init__(vocab, serialization_dir=serialization_dir, **kwargs)
        hardware.tune_memory()
        self.assets = Assets(serialization_dir)
        self.manifest = self.assets.manifest()
        self.tokenization = self.assets.tokenization(vocab)
        self.cleaning = self.tokenization.cleaning
        self._earlier_casing: Casing | None = None
        self.means = Means()
        self.in_training_run = False
        """While true, validation measures only what is quick and needs no download."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def start_fine_tuning(self, earlier: "DialogModel") -> None:
        """Called before `start_training_run`, once this model has the earlier one's weights."""
        if isinstance(earlier.tokenization, Words):
            self._earlier_casing = earlier.tokenization.casing

    def start_training_run(self, fields: Sequence[Any]) -> None:
        """Called once, on the model's final device, with all the training data."""
        self.in_training_run = True
        if self._earlier_casing and isinstance(self.tokenization, Words):
            counter: dict[str, dict[str, int]] = defaultdict(Counter)
            for field in fields:
                field.count_vocab_items(counter)
            casing = self.tokenization.casing.extended(self._earlier_casing, counter["tokens"])
            self.tokenization.casing = casing
            self.assets.save_casing(casing)

    def finish_training_run(self) -> None:
        self.in_training_run = False

    def utterance(self, text: str) -> Utterance:
        """The text as this model reads it, ids included."""
        utterance = Utterance(text, self.tokenization)
        utterance.index(self.vocab)
        return utterance

    def to_text(self, ids: Sequence[int]) -> str:
        return self.tokenization.decode(ids)

    def preview(self, fields: Sequence[Any]) -> list[str]:
        """A line about each of a few validation items, for people watching the training."""
        raise NotImplementedError

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self.means.get_metric(reset)
