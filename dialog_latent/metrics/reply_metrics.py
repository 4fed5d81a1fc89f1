"""Every reply metric as one AllenNLP Metric, so that they share tokenising and counting."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from allennlp.training.metrics import Metric

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.scoring.scorer import DEFAULT_CLEANING, DEFAULT_ENCODER, Scorer
from dialog_latent.scoring.signature import in_canonical_order, signature

logger = logging.getLogger(__name__)


@Metric.register("reply_metrics")
class ReplyMetrics(Metric):
    """Collects exchanges and scores them together at the end, as `dialog-latent score` does.

    # Parameters

    cleaning : How contexts, references and replies are tokenised.
    language_model : For `ppl`: a model, or the path of a saved one or of an ARPA file.
    names : Metric keys or families (see `scoring.scorer.FAMILIES`). Nothing else is computed, and
        no model that they do not need is loaded.
    encoder : The sentence encoder of `relevance`, by name or folder.
    pretrained_lm : A causal language model, by name or folder; adds `lm_ppl` and `lm_ppl_ratio`.
    word_vectors : A word-vector text file; adds the `embedding_*` scores.
    bleu_order, bleu_end_token : Paper BLEU's order, and whether it counts an end token.
    """

    def __init__(
        self,
        cleaning: str = DEFAULT_CLEANING,
        language_model: NgramModel | str | None = None,
        names: Sequence[str] | None = None,
        encoder: str = DEFAULT_ENCODER,
        pretrained_lm: str | None = None,
        word_vectors: str | None = None,
        bleu_order: int = 3,
        bleu_end_token: bool = False,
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
        )
        self.missing: dict[str, str] = {}
        """Why the last result lacks each metric that it lacks."""
        self._exchanges: list[Exchange] = []
        self._scored: tuple[list[Exchange], list[str]] = [], []

    def __call__(self, exchanges: Sequence[Exchange]) -> None:  # type: ignore[override]
        self._exchanges.extend(exchanges)

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        """Empty until `reset`, because AllenNLP asks after every batch."""
        if not reset or not self._exchanges:
            return {}
        scores = self.scorer.score(in_canonical_order(self._exchanges, self.scorer.cleaning))
        self.missing = scores.missing
        for key, reason in scores.missing.items():
            logger.warning("%s is missing: %s", key, reason)
        self._scored = self._exchanges, list(scores.values)
        self.reset()
        return scores.values

    def signature(self, settings: Mapping[str, Any] | None = None) -> str:
        """The signature of the last result. `settings` may give `decoding` and `seed`."""
        exchanges, computed = self._scored
        return signature(self.scorer, exchanges, settings, computed)

    def reset(self) -> None:
        self._exchanges = []
