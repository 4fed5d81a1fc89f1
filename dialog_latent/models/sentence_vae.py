"""Stage 1: the sentence autoencoder."""

import logging
from collections.abc import Sequence
from typing import Any

from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import Embedding
from torch import Tensor

from dialog_latent.dataset_readers.fields import Utterance
from dialog_latent.metrics.autoencoding import ActiveUnits, ReconstructionBleu
from dialog_latent.models.dialog_model import DialogModel
from dialog_latent.modules.decoder import Decoder
from dialog_latent.modules.embedding import build_embedding
from dialog_latent.modules.encoder import Encoder
from dialog_latent.modules.gaussian import Gaussian
from dialog_latent.modules.noise import seeded_noise
from dialog_latent.modules.schedules import Annealing
from dialog_latent.modules.search import Steering, search
from dialog_latent.scoring.diversity import distinct

logger = logging.getLogger(__name__)

_PRIOR_SAMPLES = 200
_RECONSTRUCTIONS_WHILE_TRAINING = 500
_COLLAPSED_KL = 1.0


@Model.register("sentence_vae")
class SentenceVae(DialogModel):
    """Equation 1: J = -E[log p(s | z)] + weight * KL(q(z | s) || N(0, I)), for each sentence.

    Outside training the weight has its final value, so that losses compare across epochs.

    # Parameters

    embedding : Word vectors, shared by encoder and decoder; `pretrained_file` may supply them.
    kl_weight : The schedule of the KL term's weight.
    max_length : The most tokens that a decoded sentence has.
    """

    default_predictor = "sentence"

    def __init__(
        self,
        vocab: Vocabulary,
        embedding: Lazy[Embedding],
        encoder: Lazy[Encoder],
        decoder: Lazy[Decoder],
        latent_dim: int,
        kl_weight: Annealing,
        max_length: int = 30,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.embedding = build_embedding(embedding, vocab)
        sizes = {"embedding_dim": self.embedding.get_output_dim(), "latent_dim": latent_dim}
        self.encoder = encoder.construct(**sizes)
        self.decoder = decoder.construct(num_words=vocab.get_vocab_size(), **sizes)
        self.kl_weight = kl_weight
        self.latent_dim = latent_dim
        self.max_length = max_length
        self._active_units = ActiveUnits()
        self._bleu = ReconstructionBleu()
        self._said_collapsed = False

    def forward(self, utterances: list[Utterance]) -> dict[str, Any]:
        posterior = self.encode(utterances)
        noise = None if self.training else self.noise([each.text for each in utterances], seed=0)
        sentences = [each.ids for each in utterances]
        nll, _ = self.decoder(self.embedding.weight, posterior.sample(noise), sentences)
        nll, kl = nll / len(utterances), posterior.kl_from_standard().mean()
        loss = nll + (self.kl_weight() if self.training else self.kl_weight.final) * kl

        self.means(len(utterances), nll=nll, kl=kl, negative_elbo=nll + kl, objective=loss)
        if self.training:
            return {"loss": loss}
        self._active_units(posterior.mean)
        room = len(utterances)
        if self.in_training_run:
            room = max(0, _RECONSTRUCTIONS_WHILE_TRAINING - self._bleu.count)
        texts = self.decode_to_text(posterior.mean[:room]) if room else []
        originals = [each.tokens for each in utterances[:room]]
        self._bleu([self.cleaning.tokenize(text) for text in texts], originals)
        lines = [
            {"sentence": each.text, "reconstruction": text}
            for each, text in zip(utterances, texts, strict=False)
        ]
        return {"loss": loss, "lines": lines}

    def encode(self, utterances: Sequence[Utterance]) -> Gaussian:
        return self.encoder(self.embedding.weight, [each.ids for each in utterances])

    def decode(
        self,
        codes: Tensor,
        min_length: int = 1,
        max_length: int | None = None,
        steering: Steering | None = None,
    ) -> list[list[int]]:
        limit = max_length or self.max_length
        return search(self.decoder, self.embedding.weight, codes, min_length, limit, steering)

    def decode_to_text(self, codes: Tensor) -> list[str]:
        return [self.to_text(ids) for ids in self.decode(codes)]

    def noise(self, texts: Sequence[str], seed: int, draws: int = 1) -> Tensor:
        return seeded_noise(texts, seed, draws, self.latent_dim, self.device)

    def sample(self, count: int, seed: int) -> list[str]:
        """Sentences decoded from the prior."""
        return self.decode_to_text(self.noise([""], seed, count))

    def preview(self, fields: Sequence[Utterance]) -> list[str]:
        texts = self.decode_to_text(self.encode(fields).mean)
        return [f"{field} -> {text}" for field, text in zip(fields, texts, strict=True)]

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        metrics = super().get_metrics(reset)
        if metrics and not self.training:
            samples = [self.cleaning.tokenize(text) for text in self.sample(_PRIOR_SAMPLES, seed=0)]
            metrics |= {f"dist_{order}": distinct(samples, order) for order in (1, 2)}
            metrics["active_units"] = self._active_units.get_metric(reset)
            metrics["reconstruction_bleu"] = self._bleu.get_metric(reset)
            metrics["batches_trained"] = float(self.kl_weight.step)
            # An untrained encoder says nothing either, so wait until the KL term has some weight.
            collapsed = metrics["kl"] < _COLLAPSED_KL or not metrics["active_units"]
            collapsed &= bool(self.kl_weight.progress >= 0.5) or not self.in_training_run
            if collapsed and not self._said_collapsed:
                self._said_collapsed = True
                logger.warning(
                    "The posterior has collapsed (KL %.2f nats, %d active units): codes say almost "
                    "nothing about their sentences. Lower kl_weight.final or raise word_dropout.",
                    metrics["kl"],
                    metrics["active_units"],
                )
        return metrics
