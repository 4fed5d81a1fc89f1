"""Every reply metric as one AllenNLP Metric, so that they share tokenising and counting."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from allennlp.training.metrics import Metric

from dialog_latent.metrics.token_metrics import TokenMetrics
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.scoring.scorer import DEFAULT_CLEANING, Scorer
from dialog_latent.scoring.signature import in_canonical_order, signature
from dialog_latent.text.cleaning import get_cleaning

logger = logging.getLogger(__name__)


@Metric.register("reply_metrics")
class ReplyMetrics(Metric):
    """Collects exchanges and scores them together at the end, as `dialog-latent score` does.

    # Parameters

    cleaning : How contexts, references and replies are tokenised.
    language_model : For `ppl`: a model, or the path of a saved one or of an ARPA file.
    names : Registered metrics or their keys, or objects with a `type` and that metric's arguments.
        Nothing else is computed, and no model that they do not need is loaded.
    encoder : The sentence encoder of `relevance`, by name or folder.
    pretrained_lm : A causal language model, by name or folder; adds `lm_ppl` and `lm_ppl_ratio`.
    word_vectors : A word-vector text file; adds the `embedding_*` scores.
    bleu_order, bleu_end_token : Paper BLEU's order, and whether it counts an end token.
    judge : The folder of another judge for `coherence`.
    language : The text's ISO 639 code. By default it is detected.
    cuda_device : Where pretrained models run; -1 is the CPU.
    allennlp_metrics : The configs of AllenNLP Metrics over token ids, such as `bleu` and `rouge`.
    """

    def __init__(
        self,
        cleaning: str = DEFAULT_CLEANING,
        language_model: NgramModel | str | None = None,
        names: Sequence[Any] | None = None,
        encoder: str | None = None,
        pretrained_lm: str | None = None,
        word_vectors: str | None = None,
        bleu_order: int = 3,
        bleu_end_token: bool = False,
        judge: str | None = None,
        language: str | None = None,
        cuda_device: int | None = None,
        allennlp_metrics: list[Any] | None = None,
    ) -> None:
        if isinstance(language_model, str):
            language_model = NgramModel.from_file(language_model)
        self.scorer = Scorer(
            cleaning,
            language_model,
            names,
            encoder,
            pretrained_lm,
            word_vectors,
            bleu_order,
            bleu_end_token,
            judge,
            language,
            cuda_device,
        )
        self._token_metrics = TokenMetrics(allennlp_metrics or [], get_cleaning(cleaning).tokenize)
        self.missing: dict[str, str] = {}
        """Why the last result lacks each metric that it lacks."""
        self._exchanges: list[Exchange] = []
        self._scored: tuple[list[Exchange], list[str]] = [], []

    def use_device(self, device: torch.device) -> None:
        """Has pretrained models run where the evaluated model does."""
        index = (device.index or 0) if device.type == "cuda" else -1
        if index != self.scorer.cuda_device:
            self.scorer = replace(self.scorer, cuda_device=index)

    def __call__(self, exchanges: Sequence[Exchange]) -> None:  # type: ignore[override]
        self._exchanges.extend(exchanges)

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        """Empty until `reset`, because AllenNLP asks after every batch."""
        if not reset or not self._exchanges:
            return {}
        exchanges = in_canonical_order(self._exchanges, self.scorer.cleaning)
        scores = replace(self.scorer).score(exchanges)  # The copy's models are freed afterwards.
        self.missing = scores.missing
        for key, reason in scores.missing.items():
            logger.warning("%s is missing: %s", key, reason)
        self._scored = self._exchanges, list(scores.values)
        self.reset()
        return scores.values | self._token_metrics(exchanges)

    def signature(self, settings: Mapping[str, Any] | None = None) -> str:
        """The signature of the last result. `settings` may give `decoding` and `seed`."""
        exchanges, computed = self._scored
        return signature(self.scorer, exchanges, settings, computed)

    def reset(self) -> None:
        self._exchanges = []
