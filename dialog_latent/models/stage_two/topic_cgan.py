"""The recommended stage 2: a latent GAN that also reads the context's words."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.decoding.ranking import Candidate, Ranker
from dialog_latent.decoding.steering import KeywordSteering
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.models.stage_two.two_stage import TwoStageModel
from dialog_latent.modules.adversarial import losses as adversarial
from dialog_latent.modules.adversarial.matching_discriminator import MatchingDiscriminator
from dialog_latent.modules.conditions.topics import Bags, TopicModel
from dialog_latent.modules.perceptron import Perceptron
from dialog_latent.scoring.sentences import Sentences

_SOURCES = 3  # The query; the replier's earlier turns; everyone else's.
_TURN_DECAY = 0.75
_STOPS = ".?!,;:…。？！，"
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
    decoding = "ranked-greedy"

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
            num_words=vocab.get_vocab_size(), sources=_SOURCES, extra_dim=latent_dim + 1
        )
        condition_dim = latent_dim + 1 + self.topics.output_dim
        self.generator = generator.construct(
            input_dim=condition_dim + latent_dim, output_dim=latent_dim
        )
        self.discriminator = discriminator.construct(
            latent_dim=latent_dim, condition_dim=condition_dim
        )
        self.ranker = ranker
        self.code_guidance, self.keyword_guidance = code_guidance, keyword_guidance
        self._adversarial_weight, self._mismatch_weight = adversarial_weight, mismatch_weight
        self._trigrams = self.assets.language_model

    def start_training_run(self, fields: Sequence[Example]) -> None:
        super().start_training_run(fields)
        if not self.topics.has_started:
            chosen = fields[:: math.ceil(len(fields) / _MOST_PASSAGES)]
            passages = [np.concatenate([t.ids for t in (*f.context, f.reply)]) for f in chosen]
            self.topics.start_from(self._reply_words(fields), Bags.of(passages, self.device))

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        real_codes = self.posterior([example.reply for example in examples]).sample()
        words, query = self._read(examples)
        with torch.set_grad_enabled(player == "discriminator"):
            topic = self.topics.vector(words, query)
            condition = torch.cat([query, topic.detach()], 1)
            keys = self.discriminator.condition(condition)
        with torch.set_grad_enabled(player == "generator"):
            fake_codes = self.predict(condition, torch.randn_like(real_codes))

        if player == "discriminator":
            real, fake = self.discriminator(real_codes, keys), self.discriminator(fake_codes, keys)
            mismatch = self.discriminator.mismatch_loss(real_codes, keys)
            gain = self.topics.gain(self.topics(words, topic), self._reply_words(examples))
            accuracy = adversarial.accuracy(real, fake)
            self.means(discriminator_accuracy=accuracy, mismatch_loss=mismatch, word_gain=gain)
            judging = adversarial.discriminator_loss(real, fake) + self._mismatch_weight * mismatch
            return judging - gain

        other_codes = self.predict(condition, torch.randn_like(real_codes))
        energy = adversarial.energy_score(fake_codes, other_codes, real_codes)
        with adversarial.frozen(self.discriminator):
            fooling = adversarial.generator_loss(self.discriminator(fake_codes, keys))
        spread = adversarial.spread(fake_codes, real_codes)
        self.means(energy=energy, adversarial_loss=fooling, code_spread=spread)
        return energy + self._adversarial_weight * fooling

    def predict(self, condition: Tensor, noise: Tensor, guidance: float = 1.0) -> Tensor:
        """G(c, noise): a sample of the prior, moved towards the context's replies."""
        return noise + guidance * self.generator(torch.cat([condition, noise], 1))

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        draws = options.num_responses * self.ranker.candidates
        words, query = self._read(examples)
        topic = self.topics.vector(words, query)
        affinity, condition = self.topics(words, topic), torch.cat([query, topic], 1)
        keywords, bonuses = self.topics.keywords(affinity)
        # From here on, each context has `draws` rows.
        keys, condition, keywords, bonuses = (
            each.repeat_interleave(draws, 0)
            for each in (self.discriminator.condition(condition), condition, keywords, bonuses)
        )
        noise = options.diversity * self.noise(examples, options.seed, draws, self.vae.latent_dim)
        codes = self.predict(condition, noise, self.code_guidance)
        known = self.vocab.get_token_to_index_vocabulary()
        stops = keywords.new_tensor([known[mark] for mark in _STOPS if mark in known])
        bonuses = self.keyword_guidance * bonuses
        steering = KeywordSteering(keywords, bonuses, stops, options.min_length)
        bounds = options.min_length, options.max_length
        sentences = self.vae.decode(codes, *bounds, steering, examples)

        matches = self.discriminator.match(codes, keys)
        candidates = self._describe(sentences, matches, affinity, options.max_length)
        rows = []
        for start, example in zip(range(0, len(codes), draws), examples, strict=True):
            own, asked = candidates[start : start + draws], example.query.ids[:-1].tolist()
            rows += [start + row for row in self.ranker.pick(own, asked, options.num_responses)]
        return Generated([sentences[row] for row in rows], codes[rows])

    def _describe(
        self, sentences: list[list[int]], matches: Tensor, affinity: Tensor, max_length: int
    ) -> list[Candidate]:
        bags = Bags.of([np.array(sentence, np.int64) for sentence in sentences], self.device)
        contexts = bags.rows.div(len(sentences) // len(affinity), rounding_mode="floor")
        sums = torch.zeros_like(matches).index_add_(0, bags.rows, affinity[contexts, bags.words])
        spell = self.vocab.get_index_to_token_vocabulary().__getitem__
        tokens = Sentences(list(map(spell, sentence)) for sentence in sentences)
        measures = matches.tolist(), sums.tolist(), self._trigrams.perplexities(tokens).tolist()
        return list(map(Candidate, sentences, *measures, (tokens.lengths < max_length).tolist()))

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
        bags = Bags.of(sentences, self.device, rows, weights, _SOURCES * len(examples))
        return bags, torch.cat([codes, flags[:, None]], 1)

    def _reply_words(self, examples: Sequence[Example]) -> Bags:
        return Bags.of([example.reply.ids for example in examples], self.device)
