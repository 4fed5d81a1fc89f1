"""Stage 2, as in the paper: a conditional GAN from the context's codes to the reply's."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.models.stage_two.two_stage import TwoStageModel
from dialog_latent.modules.adversarial import losses as adversarial
from dialog_latent.modules.conditions.history import History
from dialog_latent.modules.perceptron import Perceptron


@Model.register("latent_cgan")
class LatentCgan(TwoStageModel):
    """Equation 5: J = J_CGAN + mse_weight * J_MSE.

    VAE-M has no `discriminator`, and VAE-A has an `mse_weight` of 0. The paper's `context_encoder`
    is a `history` condition that comes before any others.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        generator: Lazy[Perceptron],
        discriminator: Lazy[Perceptron] | None = None,
        context_encoder: Lazy[History] | None = None,
        mse_weight: float = 2.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        latent_dim = self.vae.latent_dim
        if context_encoder is not None:
            self.conditions.insert(0, context_encoder.construct(input_dim=latent_dim))
        condition_dim = latent_dim + self.conditions.output_dim
        self.generator = generator.construct(input_dim=condition_dim, output_dim=latent_dim)
        self.discriminator = None
        if discriminator is not None:
            self.players = ("discriminator", "generator")
            joint_dim = latent_dim + condition_dim
            self.discriminator = discriminator.construct(input_dim=joint_dim, output_dim=1)
        self._mse_weight = mse_weight

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        reply = self.posterior([example.reply for example in examples])
        if player == "discriminator":
            with torch.no_grad():
                condition = self.condition(examples)
                predicted = self.generator(condition)
            real, fake = self.judge(reply.sample(), condition), self.judge(predicted, condition)
            self.means(discriminator_accuracy=adversarial.accuracy(real, fake))
            return adversarial.discriminator_loss(real, fake)

        condition = self.condition(examples)
        predicted = self.generator(condition)
        mse = torch.nn.functional.mse_loss(predicted, reply.mean)  # Equation 4
        self.means(mse=mse, code_spread=adversarial.spread(predicted, reply.mean))
        if self.discriminator is None:
            return self._mse_weight * mse
        with adversarial.frozen(self.discriminator):
            fooling = adversarial.generator_loss(self.judge(predicted, condition.detach()))
        self.means(adversarial_loss=fooling)
        return fooling + self._mse_weight * mse

    def judge(self, codes: Tensor, condition: Tensor) -> Tensor:
        """The logit of D(z_r, z_q)."""
        assert self.discriminator is not None
        return self.discriminator(torch.cat([codes, condition], 1))

    def condition(
        self, examples: Sequence[Example], draws: int = 1, noise: Tensor | None = None
    ) -> Tensor:
        """`draws` rows for each example: a sample of z_q, joined with its conditions."""
        query = self.posterior([example.query for example in examples])
        return self.with_conditions(query.repeat(draws).sample(noise), examples)

    def log_weights(self, examples: Sequence[Example], samples: int) -> Tensor:
        noise = self.noise(examples, self.options.seed, samples, self.vae.latent_dim)
        return self.likelihoods(self.generator(self.condition(examples, samples, noise)), examples)

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        draws = options.num_responses
        noise = self.latent_noise(examples, options, draws, self.vae.latent_dim)
        codes = self.generator(self.condition(examples, draws, noise))
        decoded = self.vae.decode(codes, self.search_options(examples, options, draws), examples)
        return Generated(decoded.sentences, codes)
