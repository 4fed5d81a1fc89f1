"""What the models that write replies token by token share."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from allennlp.data import Vocabulary
from torch import Tensor

from dialog_latent.archives.format1.weight_names import rename_weights
from dialog_latent.dataset_readers.fields import Example, Utterance
from dialog_latent.decoding.search import SearchOptions
from dialog_latent.decoding.strategies import Greedy, Strategy
from dialog_latent.models.reply_model import ReplyModel
from dialog_latent.models.reply_options import ReplyOptions, check_number
from dialog_latent.modules.conditions.condition import Conditions

_MOST_LIKELIHOOD_SAMPLES = 1000


class NeuralModel(ReplyModel):
    """A subclass builds `conditions`. With a latent it writes `log_weights`, and without one
    `log_likelihood`.

    # Parameters

    decoding : How each next token is chosen.
    likelihood_samples : Latent codes drawn for the bound on a reply's likelihood. More tighten it.
    """

    conditions: Conditions

    def __init__(
        self,
        vocab: Vocabulary,
        decoding: Strategy = Greedy(),  # noqa: B008 (it has no state)
        likelihood_samples: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        check_number("likelihood_samples", likelihood_samples, 1, _MOST_LIKELIHOOD_SAMPLES)
        self.strategy, self.decoding = decoding, str(decoding)
        self._likelihood_samples = likelihood_samples
        self.register_load_state_dict_pre_hook(rename_weights)

    def start_training_run(self, fields: Sequence[Example]) -> None:
        super().start_training_run(fields)
        for condition in self.conditions:
            condition.start_training_run(fields)

    def utterance_vectors(self, utterances: Sequence[Utterance]) -> Tensor:
        """What the conditions see of each utterance."""
        raise NotImplementedError

    def with_conditions(self, rows: Tensor, examples: Sequence[Example]) -> Tensor:
        """Joins each example's conditions to its rows, of which every example has equally many."""
        return self.conditions(rows, examples, self.utterance_vectors)

    def latent_noise(
        self, examples: Sequence[Example], options: ReplyOptions, draws: int, size: int
    ) -> Tensor:
        """The noise that makes an example's `draws` replies differ."""
        if self.strategy.shares_code:
            noise = self.noise(examples, options.seed, 1, size).repeat_interleave(draws, 0)
        else:
            noise = self.noise(examples, options.seed, draws, size)
        return options.diversity * noise

    def search_options(
        self, examples: Sequence[Example], options: ReplyOptions, draws: int
    ) -> SearchOptions:
        # Another seed than the latent noise has, so that the two are independent.
        noise = partial(self.noise, examples, ~options.seed, draws)
        return SearchOptions(options.min_length, options.max_length, self.strategy, draws, noise)

    def log_likelihood(self, examples: Sequence[Example]) -> Tensor:
        """The importance-weighted lower bound of Burda et al. (2016)."""
        samples = self._likelihood_samples
        weights = self.log_weights(examples, samples).view(len(examples), samples)
        return weights.logsumexp(1) - math.log(samples)

    def log_weights(self, examples: Sequence[Example], samples: int) -> Tensor:
        """log p(reply, z | context) - log q(z) for each example in turn, at `samples` seeded draws
        from any q. If q is the prior, that is log p(reply | context, z).
        """
        raise NotImplementedError
