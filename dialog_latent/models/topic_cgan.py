"""The recommended stage 2: a latent GAN that also reads the context's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from allennlp.common import FromParams, Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.models.two_stage import TwoStageModel
from dialog_latent.modules import adversarial
from dialog_latent.modules.matching_discriminator import MatchingDiscriminator
from dialog_latent.modules.noise import seeded_noise
from dialog_latent.modules.perceptron import Perceptron
from dialog_latent.modules.selection import select_diverse
from dialog_latent.modules.steering import KeywordSteering
from dialog_latent.modules.topics import Bags, TopicModel
from dialog_latent.scoring.sentences import Sentences

_SOURCES = 3  # The query; the replier's earlier turns; everyone else's.
_TURN_DECAY = 0.75
_KEYWORDS = 24


@dataclass
class Guidance(FromParams):
    candidates: int = 4
    code_scale: float = 1.0
    keyword_weight: float = 1.0
    keyword_noise: float = 0.5
    repeat_penalty: float = 0.5
    match_weight: float = 1.0
    topic_weight: float = 1.0
    fluency_weight: float = 1.0
    length_weight: float = 0.0
    redundancy: float = 4.0


@Model.register("topic_cgan")
class TopicCgan(TwoStageModel):
    decoding = "ranked-greedy"

    def __init__(
        self,
        vocab: Vocabulary,
        topics: Lazy[TopicModel],
        generator: Lazy[Perceptron],
        discriminator: Lazy[MatchingDiscriminator],
        guidance: Guidance,
        adversarial_weight: float = 0.1,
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
        self.guidance = guidance
        self._adversarial_weight = adversarial_weight
        self._language_model = self.assets.language_model()

    def start_training_run(self, fields: Sequence[Example]) -> None:
        super().start_training_run(fields)
        if not self.topics.has_started:
            passages = [np.concatenate([t.ids for t in (*f.context, f.reply)]) for f in fields]
            self.topics.start_from(self._reply_words(fields), Bags.of(passages, self.device))

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        reply = self.posterior([example.reply for example in examples])
        real_codes = reply.sample()
        context, query = self._read(examples)
        if player == "discriminator":
            vector = self.topics.vector(context, query)
            gain = self.topics.gain(self.topics(context, vector), self._reply_words(examples))
            condition = torch.cat([query, vector.detach()], 1)
            with torch.no_grad():
                fake_codes = self.predict(condition, torch.randn_like(real_codes))
            keys = self.discriminator.condition(condition)
            real, fake = self.discriminator(real_codes, keys), self.discriminator(fake_codes, keys)
            matches = self.discriminator.matches(real_codes, keys)
            mismatch = -(matches.log_softmax(0).diagonal()).mean()
            self.means(
                discriminator_accuracy=adversarial.accuracy(real, fake),
                mismatch_loss=mismatch,
                word_gain=gain,
            )
            return adversarial.discriminator_loss(real, fake) + mismatch - gain

        with torch.no_grad():
            condition = torch.cat([query, self.topics.vector(context, query)], 1)
            keys = self.discriminator.condition(condition)
        first, second = (self.predict(condition, torch.randn_like(real_codes)) for _ in range(2))
        error = ((first - real_codes).norm(dim=1) + (second - real_codes).norm(dim=1)) / 2
        energy = (error - (first - second).norm(dim=1) / 2).mean()
        with adversarial.frozen(self.discriminator):
            fooling = adversarial.generator_loss(self.discriminator(first, keys))
        spread = adversarial.spread(first, real_codes)
        self.means(energy=energy, adversarial_loss=fooling, code_spread=spread)
        return energy + self._adversarial_weight * fooling

    def predict(self, condition: Tensor, noise: Tensor, scale: float = 1.0) -> Tensor:
        """G(c, noise): a sample of the prior, moved towards the context's replies."""
        return noise + scale * self.generator(torch.cat([condition, noise], 1))

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        g = self.guidance
        draws = options.num_responses * g.candidates
        context, query = self._read(examples)
        vector = self.topics.vector(context, query)
        affinity = self.topics(context, vector)
        condition = torch.cat([query, vector], 1)
        texts = [example.query.text for example in examples]
        size = self.vae.latent_dim
        noise = seeded_noise(texts, options.seed, draws, size + _KEYWORDS, self.device)
        noise = options.diversity * noise
        codes = self.predict(condition.repeat_interleave(draws, 0), noise[:, :size], g.code_scale)

        keywords = ((affinity + self.topics.log_prior).exp() * affinity).topk(_KEYWORDS).indices
        bonuses = affinity.gather(1, keywords).repeat_interleave(draws, 0)
        bonuses = g.keyword_weight * bonuses * (1 + g.keyword_noise * noise[:, size:]).clamp(min=0)
        steering = KeywordSteering(
            keywords.repeat_interleave(draws, 0), bonuses, g.repeat_penalty * self.topics.rarity
        )
        sentences = self.vae.decode(codes, options.min_length, options.max_length, steering)

        keys = self.discriminator.condition(condition).repeat_interleave(draws, 0)
        match = (self.discriminator.code(codes)[:, 1:] * keys).sum(1)
        bags = Bags.of([np.array(s, np.int64) for s in sentences], self.device)
        lengths = match.new_tensor([len(s) for s in sentences])
        topical = torch.zeros_like(match).index_add_(
            0, bags.rows, affinity[bags.rows // draws, bags.words]
        )
        topical /= lengths.clamp(min=1).sqrt()
        words = self.vocab.get_index_to_token_vocabulary()
        ppl = self._language_model.perplexities(Sentences([words[i] for i in s] for s in sentences))
        fluency = -match.new_tensor(ppl).log()
        bad = []
        for row, s in enumerate(sentences):
            q = set(examples[row // draws].query.ids[:-1].tolist())
            r = set(s)
            bad.append(len(s) >= options.max_length or len(q & r) >= 0.5 * len(q | r))
        self.last = (sentences, match, topical, fluency, lengths, match.new_tensor(bad))
        scores = (
            g.match_weight * match
            + g.topic_weight * topical
            + g.fluency_weight * fluency
            + g.length_weight * lengths.log()
            - 20 * match.new_tensor(bad)
        ).tolist()
        rows = [
            start + number
            for start in range(0, len(sentences), draws)
            for number in select_diverse(
                sentences[start : start + draws],
                scores[start : start + draws],
                options.num_responses,
                g.redundancy,
            )
        ]
        return Generated([sentences[row] for row in rows], codes[rows])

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
