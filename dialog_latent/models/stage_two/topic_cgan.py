"""Stage 2 from scratch: a latent GAN that also reads the context's words."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.decoding.ranking import Candidate, Ranker
from dialog_latent.decoding.search import Decoded
from dialog_latent.decoding.steering import KeywordSteering
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.models.stage_two.two_stage import TwoStageModel
from dialog_latent.modules.adversarial import losses as adversarial
from dialog_latent.modules.adversarial.matching_discriminator import MatchingDiscriminator
from dialog_latent.modules.conditions.topics import Bags, TopicModel
from dialog_latent.modules.latents.gaussian import Gaussian
from dialog_latent.modules.perceptron import Perceptron
from dialog_latent.scoring.sentences import Sentences
from dialog_latent.text.marks import MARKS

_SOURCES = 3  # The query; the replier's earlier turns; everyone else's.
_TURN_DECAY = 0.75
_STOPS = ".?!,;:…。？！，"
_INVERSION_STEPS = 4
_MOST_PASSAGES = 150_000
"""For the first word vectors. Neighbouring passages overlap, so more would add only memory."""


@Model.register("topic_cgan")
class TopicCgan(TwoStageModel):
    """The generator's loss is J = J_energy + adversarial_weight * J_CGAN. On its turn the
    discriminator also learns from mismatched pairs, and the topic model from the reply's words.

    # Parameters

    mismatch_weight : Of the discriminator's loss on mismatched pairs.
    code_guidance : When replying, scales how far the generator moves a code towards the context.
    keyword_guidance : When replying, scales the bonus of the context's keywords.
    """

    players = ("discriminator", "generator")

    def __init__(
        self,
        vocab: Vocabulary,
        topics: Lazy[TopicModel],
        generator: Lazy[Perceptron],
        discriminator: Lazy[MatchingDiscriminator],
        ranker: Ranker,
        adversarial_weight: float = 0.1,
        mismatch_weight: float = 1.0,
        code_guidance: float = 1.3,
        keyword_guidance: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        latent_dim = self.vae.latent_dim
        self.topics = topics.construct(
            num_words=self.tokenization.size, sources=_SOURCES, extra_dim=latent_dim + 1
        )
        condition_dim = latent_dim + 1 + self.topics.output_dim + self.conditions.output_dim
        self.generator = generator.construct(
            input_dim=condition_dim + latent_dim, output_dim=latent_dim
        )
        self.discriminator = discriminator.construct(
            latent_dim=latent_dim, condition_dim=condition_dim
        )
        self.ranker, self.decoding = ranker, f"ranked-{self.decoding}"
        self.code_guidance, self.keyword_guidance = code_guidance, keyword_guidance
        self._adversarial_weight, self._mismatch_weight = adversarial_weight, mismatch_weight
        self._trigrams = self.assets.language_model
        self._last: tuple[Sequence[Example], Gaussian, Bags, Tensor] | None = None

    def start_training_run(self, fields: Sequence[Example]) -> None:
        super().start_training_run(fields)
        if not self.topics.has_started:
            chosen = fields[:: math.ceil(len(fields) / _MOST_PASSAGES)]
            passages = [np.concatenate([t.ids for t in (*f.context, f.reply)]) for f in chosen]
            self.topics.start_from(self._reply_words(fields), self._bags(passages))

    def forward(self, examples: list[Example], player: str | None = None) -> dict[str, Any]:
        output = super().forward(examples, player)
        if self.in_training_run and (validated := examples[: len(output.get("lines", ()))]):
            affinity, condition = self._condition(validated)
            codes, keys = self.reference_codes(validated), self.discriminator.condition(condition)
            self.means(
                len(validated),
                word_gain=self.topics.gain(affinity, self._reply_words(validated)),
                mismatch_loss=self.discriminator.mismatch_loss(codes, keys),
            )
        return output

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        if self._last is None or self._last[0] is not examples:  # The players share one reading.
            replies = [example.reply for example in examples]
            self._last = examples, self.posterior(replies), *self._read(examples)
        _, posterior, words, query = self._last
        real_codes = posterior.sample()
        with torch.set_grad_enabled(player == "discriminator"):
            topic = self.topics.vector(words, query)
        with torch.set_grad_enabled(player == "generator"):
            condition = self.with_conditions(torch.cat([query, topic.detach()], 1), examples)
            fake_codes = self.predict(condition, torch.randn_like(real_codes))
        with torch.set_grad_enabled(player == "discriminator"):
            keys = self.discriminator.condition(condition)

        if player == "discriminator":
            real, fake, mismatch = self.discriminator.judge(real_codes, fake_codes, keys)
            gain = self.topics.gain(self.topics(words, topic), self._reply_words(examples))
            accuracy = adversarial.accuracy(real, fake)
            self.means(discriminator_accuracy=accuracy, mismatch_loss=mismatch, word_gain=gain)
            judging = adversarial.discriminator_loss(real, fake) + self._mismatch_weight * mismatch
            return judging - gain

        fakes = fake_codes, self.predict(condition, torch.randn_like(real_codes))
        loss, parts = adversarial.energy_cgan_loss(
            fakes, real_codes, self.discriminator, keys, self._adversarial_weight
        )
        self.means(1, **parts)
        return loss

    def predict(self, condition: Tensor, noise: Tensor, guidance: float = 1.0) -> Tensor:
        """G(c, noise): a sample of the prior, moved towards the context's replies."""
        return noise + guidance * self.generator(torch.cat([condition, noise], 1))

    def log_weights(self, examples: Sequence[Example], samples: int) -> Tensor:
        """Of the generator as it was trained, without guidance, steering or ranking.

        The latent is its noise, and q lies around the noise that it moves to the reply's own code.
        """
        _, condition = self._condition(examples)
        reply = self.posterior([example.reply for example in examples])
        source = reply.mean
        for _ in range(_INVERSION_STEPS):
            source = source + (reply.mean - self.predict(condition, source))
        standard = Gaussian(torch.zeros_like(source), torch.zeros_like(source))
        noise, log_ratio = Gaussian(source, reply.log_variance).importance_sample(
            standard, self.noise(examples, self.options.seed, samples, self.vae.latent_dim)
        )
        codes = self.predict(condition.repeat_interleave(samples, 0), noise)
        return self.likelihoods(codes, examples) + log_ratio

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        draws = options.num_responses * self.ranker.candidates
        affinity, condition = self._condition(examples)
        keywords, bonuses = self.topics.keywords(affinity)
        # From here on, each context has `draws` rows.
        keys, condition, keywords, bonuses = (
            each.repeat_interleave(draws, 0)
            for each in (self.discriminator.condition(condition), condition, keywords, bonuses)
        )
        noise = self.latent_noise(examples, options, draws, self.vae.latent_dim)
        codes = self.predict(condition, noise, self.code_guidance)
        marks = self._ids(MARKS)  # They only say how the next word is spelt.
        bonuses = self.keyword_guidance * bonuses * (keywords[:, :, None] != marks).all(2)
        search_options = replace(
            self.search_options(examples, options, draws),
            steering=KeywordSteering(keywords, bonuses, self._ids(_STOPS), options.min_length),
            scored=self._trigrams is None,
        )
        decoded = self.vae.decode(codes, search_options, examples)

        matches = self.discriminator.match(codes, keys)
        candidates = self._describe(decoded, matches, affinity, options.max_length)
        rows = []
        for start, example in zip(range(0, len(codes), draws), examples, strict=True):
            own = candidates[start : start + draws]
            context = [turn.ids[:-1].tolist() for turn in example.context]
            rows += [start + row for row in self.ranker.pick(own, context, options.num_responses)]
        return Generated([decoded.sentences[row] for row in rows], codes[rows])

    def _ids(self, words: Iterable[str]) -> Tensor:
        known = self.vocab.get_token_to_index_vocabulary()
        ids = [known[word] for word in words if word in known]
        return torch.tensor(ids, dtype=torch.long, device=self.device)

    def _describe(
        self, decoded: Decoded, matches: Tensor, affinity: Tensor, max_length: int
    ) -> list[Candidate]:
        sentences = decoded.sentences
        bags = self._bags([np.array(sentence, np.int64) for sentence in sentences])
        contexts = bags.rows // (len(sentences) // len(affinity))
        sums = torch.zeros_like(matches).index_add_(0, bags.rows, affinity[contexts, bags.words])
        finished = [len(sentence) < max_length for sentence in sentences]
        measures = matches.tolist(), sums.tolist(), self._perplexities(decoded), finished
        return list(map(Candidate, sentences, *measures))

    def _perplexities(self, decoded: Decoded) -> list[float]:
        if self._trigrams is None:
            assert decoded.log_probabilities is not None
            totals = zip(decoded.log_probabilities.tolist(), decoded.sentences, strict=True)
            return [math.exp(-total / (len(sentence) + 1)) for total, sentence in totals]
        spell = self.vocab.get_index_to_token_vocabulary().__getitem__
        tokens = Sentences(list(map(spell, sentence)) for sentence in decoded.sentences)
        return self._trigrams.perplexities(tokens).tolist()

    def _condition(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Each word's affinity with each context, and the condition that both players see."""
        words, query = self._read(examples)
        topic = self.topics.vector(words, query)
        condition = self.with_conditions(torch.cat([query, topic], 1), examples)
        return self.topics(words, topic), condition

    def _read(self, examples: Sequence[Example]) -> tuple[Bags, Tensor]:
        """The contexts' words; and each query's code, with a flag for the replier's own."""
        sentences, rows, weights = [], [], []
        for number, example in enumerate(examples):
            turns = zip(reversed(example.context), reversed(example.own_turns), strict=True)
            for age, (turn, own) in enumerate(turns):
                sentences.append(turn.ids)
                rows.append(_SOURCES * number + (0 if age == 0 else 1 if own else 2))
                weights.append(_TURN_DECAY ** max(0, age - 1))
        codes = self.posterior([example.query for example in examples]).mean
        flags = codes.new_tensor([example.own_turns[-1] for example in examples])
        bags = self._bags(sentences, rows, weights, _SOURCES * len(examples))
        return bags, torch.cat([codes, flags[:, None]], 1)

    def _reply_words(self, examples: Sequence[Example]) -> Bags:
        return self._bags([example.reply.ids for example in examples])

    def _bags(self, sentences: Sequence[np.ndarray], *layout: Any) -> Bags:
        return Bags.of(sentences, self.tokenization, self.device, *layout)
