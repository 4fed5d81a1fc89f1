"""Stage 1: what every sentence autoencoder shares."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from allennlp.data import Vocabulary
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example, Utterance
from dialog_latent.decoding.noise import seeded_noise
from dialog_latent.decoding.search import Decoded, SearchOptions
from dialog_latent.metrics.autoencoding import ActiveUnits, ReconstructionBleu
from dialog_latent.models.dialog_model import DialogModel
from dialog_latent.modules.latents.gaussian import Gaussian
from dialog_latent.modules.latents.schedules import Annealing
from dialog_latent.scoring.metrics.diversity import distinct

logger = logging.getLogger(__name__)

_COLLAPSED_KL = 1.0


class Vae(DialogModel):
    """Equation 1: J = -E[log p(s | z)] + weight * KL(q(z | s) || N(0, I)), for each sentence.

    Outside training the weight has its final value, so that losses compare across epochs.

    # Parameters

    kl_weight : The schedule of the KL term's weight.
    free_nats : A batch's mean KL costs nothing up to this much (Kingma et al. 2016).
    max_length : The most tokens that a decoded sentence has.
    """

    default_predictor = "sentence"
    prior_samples, reconstructions_while_training = 200, 500
    """How many sentences a validation decodes."""

    def __init__(
        self,
        vocab: Vocabulary,
        latent_dim: int,
        kl_weight: Annealing,
        free_nats: float = 0.0,
        max_length: int = 30,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.kl_weight = kl_weight
        self.latent_dim = latent_dim
        self.max_length = max_length
        self._free_nats = free_nats
        self._active_units = ActiveUnits()
        self._bleu = ReconstructionBleu()
        self._said_collapsed = False

    def encode(self, utterances: Sequence[Utterance]) -> Gaussian:
        raise NotImplementedError

    def decode(
        self, codes: Tensor, options: SearchOptions, contexts: Sequence[Example] = ()
    ) -> Decoded:
        """A sentence for each code. `contexts`, if given, have `options.draws` codes each."""
        raise NotImplementedError

    def log_probabilities(
        self, codes: Tensor, utterances: Sequence[Utterance], contexts: Sequence[Example] = ()
    ) -> Tensor:
        """log p(token | z, earlier tokens) for each token of each utterance in turn, end markers
        included. There is a code for each utterance, and a context for each or for none.
        """
        raise NotImplementedError

    def autoencode(
        self,
        utterances: Sequence[Utterance],
        total_nll: Callable[[Tensor], Tensor],
        contexts: Sequence[Example] = (),
        posterior: Gaussian | None = None,
    ) -> dict[str, Any]:
        """The output of `forward`. `total_nll` takes a code for each utterance."""
        posterior = posterior or self.encode(utterances)
        noise = None if self.training else self.noise([each.text for each in utterances], seed=0)
        nll = total_nll(posterior.sample(noise)) / len(utterances)
        kl = posterior.kl_from_standard().mean()
        weight = self.kl_weight() if self.training else self.kl_weight.final
        loss = nll + weight * kl.clamp(min=self._free_nats)

        self.means(len(utterances), nll=nll, kl=kl, negative_elbo=nll + kl, objective=loss)
        if self.training:
            return {"loss": loss}
        self._active_units(posterior.mean)
        room = len(utterances)
        if self.in_training_run:
            room = max(0, self.reconstructions_while_training - self._bleu.count)
        texts = self.decode_to_text(posterior.mean[:room], contexts[:room]) if room else []
        originals = [each.tokens for each in utterances[:room]]
        self._bleu([self.cleaning.tokenize(text) for text in texts], originals)
        lines = [
            {"sentence": each.text, "reconstruction": text}
            for each, text in zip(utterances, texts, strict=False)
        ]
        return {"loss": loss, "lines": lines}

    def decode_to_text(self, codes: Tensor, contexts: Sequence[Example] = ()) -> list[str]:
        decoded = self.decode(codes, SearchOptions(1, self.max_length), contexts)
        return list(map(self.to_text, decoded.sentences))

    def noise(self, texts: Sequence[str], seed: int, draws: int = 1) -> Tensor:
        return seeded_noise(texts, seed, draws, self.latent_dim, self.device)

    def sample(self, count: int, seed: int) -> list[str]:
        """Sentences decoded from the prior."""
        return self.decode_to_text(self.noise([""], seed, count))

    def preview(self, fields: Sequence[Any]) -> list[str]:
        return self.reconstructions(fields)

    def reconstructions(
        self, utterances: Sequence[Utterance], contexts: Sequence[Example] = ()
    ) -> list[str]:
        texts = self.decode_to_text(self.encode(utterances).mean, contexts)
        return [f"{each} -> {text}" for each, text in zip(utterances, texts, strict=True)]

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        metrics = super().get_metrics(reset)
        if metrics and not self.training:
            samples = [
                self.cleaning.tokenize(text) for text in self.sample(self.prior_samples, seed=0)
            ]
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
