"""Stage 2 on a language model: a latent GAN that is conditioned on the model's own reading."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.decoding.lm_ranking import LmRanker
from dialog_latent.errors import UserError
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions, check_number
from dialog_latent.models.stage_one.lm_vae import LmVae
from dialog_latent.models.stage_two.two_stage import TwoStageModel
from dialog_latent.modules.adversarial import losses as adversarial
from dialog_latent.modules.adversarial.matching_discriminator import MatchingDiscriminator
from dialog_latent.modules.latents.gaussian import Gaussian
from dialog_latent.modules.perceptron import Perceptron


@Model.register("lm_cgan")
class LmCgan(TwoStageModel):
    """The generator's loss is J = J_energy + adversarial_weight * J_CGAN. Both players see the
    language model's state after the context. A context's first code is made without noise.

    # Parameters

    plausibility : No token is written that is under this many times as likely as the likeliest.
    """

    players = ("discriminator", "generator")
    caches_posteriors = False
    vae: LmVae

    def __init__(
        self,
        vocab: Vocabulary,
        generator: Lazy[Perceptron],
        discriminator: Lazy[MatchingDiscriminator],
        ranker: Optional[LmRanker] = None,  # noqa: UP045 (AllenNLP builds no other form)
        adversarial_weight: float = 0.1,
        plausibility: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if not isinstance(self.vae, LmVae):
            raise UserError("lm_cgan needs an lm_vae as its stage 1, such as pretrained/vae")
        check_number("plausibility", plausibility, 0, 1, whole=False)
        latent_dim = self.vae.latent_dim
        condition_dim = self.vae.decoder.model.dim + self.conditions.output_dim
        self.generator = generator.construct(
            input_dim=condition_dim + latent_dim, output_dim=latent_dim
        )
        for parameter in self.generator[-1].parameters():  # It starts as the VAE's own prior.
            torch.nn.init.zeros_(parameter)
        self.discriminator = discriminator.construct(
            latent_dim=latent_dim, condition_dim=condition_dim
        )
        self.ranker, self.plausibility = ranker, plausibility
        self.decoding = f"ranked-{self.decoding}" if ranker else self.decoding
        self._adversarial_weight = adversarial_weight
        self._last: tuple[Sequence[Example], Tensor, Gaussian] | None = None

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        if self._last is None or self._last[0] is not examples:  # The players share one reading.
            self._last = examples, *self._read(examples)
        _, states, posterior = self._last
        real_codes = posterior.sample()
        with torch.set_grad_enabled(player == "generator"):
            condition = self._condition(states, examples)
            fake_codes = self.predict(condition, torch.randn_like(real_codes))
        with torch.set_grad_enabled(player == "discriminator"):
            keys = self.discriminator.condition(condition.detach())

        if player == "discriminator":
            real, fake = self.discriminator(real_codes, keys), self.discriminator(fake_codes, keys)
            self.means(discriminator_accuracy=adversarial.accuracy(real, fake))
            return adversarial.discriminator_loss(real, fake)

        fakes = fake_codes, self.predict(condition, torch.randn_like(real_codes))
        loss, parts = adversarial.energy_cgan_loss(
            fakes, real_codes, self.discriminator, keys, self._adversarial_weight
        )
        self.means(1, **parts)
        return loss

    def predict(self, condition: Tensor, noise: Tensor) -> Tensor:
        """G(c, noise): a sample of the prior, moved towards the context's replies. Every condition
        has equally many rows of noise.
        """
        rows = condition.repeat_interleave(len(noise) // len(condition), 0)
        return noise + self.generator(torch.cat([rows, noise], 1))

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        wanted = options.num_responses
        draws = self.ranker.draws(wanted) if self.ranker else wanted
        noise = self.latent_noise(examples, options, draws, self.vae.latent_dim)
        if not self.strategy.shares_code:
            noise[::draws] = 0
        codes = torch.empty_like(noise)

        def predict_codes(rows: slice, states: Tensor) -> None:
            own = [examples[row // draws] for row in range(rows.start, rows.stop)]
            codes[rows] = self.predict(self._condition(states, own), noise[rows])

        search = replace(self.search_options(examples, options, draws), scored=True)
        written = self.vae.decode(codes, search, examples, self.plausibility, predict_codes)
        if self.ranker is None:
            return Generated(written.sentences, codes)
        rows = self.ranker.pick(self.vae.decoder, examples, written, wanted, options.max_length)
        return Generated([written.sentences[row] for row in rows], codes[rows])

    def log_weights(self, examples: Sequence[Example], samples: int) -> Tensor:
        reading, plain, choices = self.vae.read(examples)
        noise = self.options.diversity * self.noise(examples, 0, samples, self.vae.latent_dim)
        condition = self._condition(reading.states.index_select(0, reading.starts), examples)
        codes = self.predict(condition, noise).view(len(examples), samples, -1)
        gains = choices.gains(codes.index_select(0, reading.examples), reading.tokens)
        return reading.sum(plain[:, None] + gains).flatten()

    def reference_codes(self, examples: Sequence[Example]) -> Tensor:
        return self._read(examples)[1].mean

    @torch.no_grad()
    def _read(self, examples: Sequence[Example]) -> tuple[Tensor, Gaussian]:
        """The state after each context, and the posterior of its reply's code."""
        reading, _, choices = self.vae.read(examples, reach_back=self.training)
        return reading.states.index_select(0, reading.starts), self.vae.posterior(reading, choices)

    def _condition(self, states: Tensor, examples: Sequence[Example]) -> Tensor:
        units = torch.nn.functional.normalize(states)
        return self.with_conditions(units * self.vae.latent_dim**0.5, examples)
