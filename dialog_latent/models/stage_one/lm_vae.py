"""Stage 1 on a pretrained causal language model, with its own tokenizer."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.archives.base_model import base_network
from dialog_latent.dataset_readers.fields import Example, Passage, Utterance
from dialog_latent.decoding.search import Decoded, SearchOptions
from dialog_latent.errors import UserError
from dialog_latent.models.stage_one.vae import Vae
from dialog_latent.modules.decoders.language_model import DialogLm, OnStart, Reading
from dialog_latent.modules.latents.gaussian import Gaussian
from dialog_latent.modules.latents.tilt import Choices, Tilt, tilted

_NO_CONTEXT = Example([], [])
_LOGITS_AT_ONCE = 512


@Model.register("lm_vae")
class LmVae(Vae):
    """The language model learns every turn of a passage in one pass. On the same states, a `Tilt`
    learns a code for what the earlier turns leave open.

    # Parameters

    pretrained_file : The model's hub name or folder. It is read only when training starts.
    validation_passages : Validation during training stops after this many. By default it has all.
    """

    prior_samples = reconstructions_while_training = 8

    def __init__(
        self,
        vocab: Vocabulary,
        decoder: Lazy[DialogLm],
        tilt: Lazy[Tilt],
        pretrained_file: str | None = None,
        validation_passages: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        if not self.kl_weight.final > 0:
            raise UserError("kl_weight.final must be above 0")
        network = base_network(pretrained_file, self.assets)
        self.decoder = decoder.construct(network=network, tokenization=self.tokenization)
        self.tilt = tilt.construct(input_dim=self.decoder.model.dim, latent_dim=self.latent_dim)
        self._validation_passages, self._passages_seen = validation_passages or sys.maxsize, 0

    def forward(self, passages: list[Passage]) -> dict[str, Any]:
        if self.in_training_run and not self.training:
            passages = passages[: self._validation_passages - self._passages_seen]
            self._passages_seen += len(passages)
            if not passages:
                return {"lines": []}
        examples = [example for passage in passages for example in _learned(passage)]
        reading, plain, choices = self.read(examples)
        self.means(len(examples), lm_nll=-plain.sum() / len(examples))

        def total_nll(codes: Tensor) -> Tensor:
            own = codes.index_select(0, reading.examples)[:, None]
            return -plain.sum() - choices.gains(own, reading.tokens).sum()

        replies = [example.reply for example in examples]
        return self.autoencode(replies, total_nll, examples, self.posterior(reading, choices))

    def read(
        self, examples: Sequence[Example], reach_back: bool = False
    ) -> tuple[Reading, Tensor, Choices]:
        """Each reply's tokens, their log-probabilities without a code, and their rivals."""
        reading, plain, parts = self.decoder.read(examples, reach_back), [], []
        chunks = reading.states.split(_LOGITS_AT_ONCE), reading.tokens.split(_LOGITS_AT_ONCE)
        for states, tokens in zip(*chunks, strict=True):
            every = self.decoder.model.logits(states).log_softmax(1)
            plain.append(every.gather(1, tokens[:, None])[:, 0])
            parts.append(self._choices(every, states))
        return reading, torch.cat(plain), Choices(*map(torch.cat, zip(*parts, strict=True)))

    def posterior(self, reading: Reading, choices: Choices) -> Gaussian:
        return choices.posterior(reading, self.kl_weight.final)

    def encode(self, utterances: Sequence[Utterance]) -> Gaussian:
        """Of each utterance as the opening of a dialog."""
        reading, _, choices = self.read(list(map(_NO_CONTEXT.with_reply, utterances)))
        return self.posterior(reading, choices)

    def decode(
        self,
        codes: Tensor,
        options: SearchOptions,
        contexts: Sequence[Example] = (),
        plausibility: float = 0.0,
        on_start: OnStart | None = None,
    ) -> Decoded:
        """No token is written that is under `plausibility` times as likely as the likeliest.

        `on_start` may fill in its rows of `codes`, so that a context is read only once. The
        log-probabilities are the language model's own, without the code.
        """
        floor = math.log(plausibility) if plausibility else -math.inf

        def tilt(plain: Tensor, states: Tensor, rows: Tensor) -> Tensor:
            return tilted(plain, self._choices(plain, states), codes.index_select(0, rows), floor)

        options = replace(options, tilt=tilt)
        return self.decoder.write(contexts or [_NO_CONTEXT], len(codes), options, on_start)

    def log_probabilities(
        self, codes: Tensor, utterances: Sequence[Utterance], contexts: Sequence[Example] = ()
    ) -> Tensor:
        befores = contexts or [_NO_CONTEXT] * len(utterances)
        reading, plain, choices = self.read(list(map(Example.with_reply, befores, utterances)))
        own = codes.index_select(0, reading.examples)[:, None]
        return plain + choices.gains(own, reading.tokens)[:, 0]

    def preview(self, fields: Sequence[Passage]) -> list[str]:
        examples = [_learned(passage)[-1] for passage in fields]
        reading, _, choices = self.read(examples)
        texts = self.decode_to_text(self.posterior(reading, choices).mean, examples)
        return [f"{each.reply} -> {text}" for each, text in zip(examples, texts, strict=True)]

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        if reset:
            self._passages_seen = 0
        return super().get_metrics(reset)

    def _choices(self, log_probabilities: Tensor, states: Tensor) -> Choices:
        return self.tilt(log_probabilities, states, self.decoder.model.output_vectors)


def _learned(passage: Passage) -> list[Example]:
    turns = zip(passage.contexts(), passage.turns, passage.learned, strict=True)
    return [context.with_reply(turn) for context, turn, learned in turns if learned]
