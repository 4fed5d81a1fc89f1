"""What every model of the plugin shares."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model

from dialog_latent import hardware
from dialog_latent.archives.assets import Assets
from dialog_latent.metrics.means import Means
from dialog_latent.text.cleaning import get_cleaning


class DialogModel(Model):
    """Knows how its training text was cleaned and spelt, and keeps running diagnostics."""

    def __init__(self, vocab: Vocabulary, serialization_dir: str, **kwargs: Any) -> None:
        super().__init__(vocab, serialization_dir=serialization_dir, **kwargs)
        hardware.tune_memory()
        self.assets = Assets(serialization_dir)
        self.manifest = self.assets.manifest()
        self.cleaning = get_cleaning(self.manifest.cleaning)
        self._casing = self.assets.casing()
        self.means = Means()
        self.in_training_run = False
        """While true, validation measures only what is quick and needs no download."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def start_training_run(self, fields: Sequence[Any]) -> None:
        """Called once, on the model's final device, with all the training data."""
        self.in_training_run = True

    def finish_training_run(self) -> None:
        self.in_training_run = False

    def to_text(self, ids: Sequence[int]) -> str:
        tokens = list(map(self.vocab.get_index_to_token_vocabulary().__getitem__, ids))
        if self.cleaning.name == "readable":
            tokens = self._casing.restore(tokens)
        return self.cleaning.detokenize(tokens)

    def preview(self, fields: Sequence[Any]) -> list[str]:
        """A line about each of a few validation items, for people watching the training."""
        raise NotImplementedError

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self.means.get_metric(reset)
