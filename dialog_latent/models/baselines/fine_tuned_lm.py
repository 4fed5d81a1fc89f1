"""A pretrained language model, plainly fine-tuned to continue a script."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Optional

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent import hardware
from dialog_latent.archives.base_model import base_network
from dialog_latent.dataset_readers.fields import Example
from dialog_latent.decoding.lm_ranking import LmRanker
from dialog_latent.models.neural_model import NeuralModel
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions
from dialog_latent.modules.conditions.condition import Conditions
from dialog_latent.modules.decoders.language_model import DialogLm


@Model.register("fine_tuned_lm")
class FineTunedLm(NeuralModel):
    """J = -log p(reply | context), for each token. It has no latent, so its replies differ only by
    its `decoding`.

    # Parameters

    pretrained_file : The model's hub name or folder. It is read only when training starts.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        decoder: Lazy[DialogLm],
        pretrained_file: str | None = None,
        ranker: Optional[LmRanker] = None,  # noqa: UP045 (AllenNLP builds no other form)
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        network = base_network(pretrained_file, self.assets)
        self.decoder = decoder.construct(network=network, tokenization=self.tokenization)
        self.conditions, self.ranker = Conditions(), ranker
        self.decoding = f"ranked-{self.decoding}" if ranker else self.decoding

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        lower = hardware.training_dtype(self.device) == torch.bfloat16
        with torch.autocast(
            self.device.type, torch.bfloat16, lower and not self.decoder.is_adapted
        ):
            reading = self.decoder.read(examples, reach_back=True)
            losses = -self.decoder.model.score(reading.states, reading.tokens)
        self.means(len(examples), nll=losses.sum() / len(examples))
        return losses.mean()

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        wanted = options.num_responses
        draws = self.ranker.draws(wanted) if self.ranker else wanted
        search = replace(self.search_options(examples, options, draws), scored=True)
        written = self.decoder.write(examples, draws * len(examples), search)
        if self.ranker is None:
            return Generated(written.sentences)
        rows = self.ranker.pick(self.decoder, examples, written, wanted, options.max_length)
        return Generated([written.sentences[row] for row in rows])

    def log_likelihood(self, examples: Sequence[Example]) -> Tensor:
        reading = self.decoder.read(examples)
        return reading.sum(self.decoder.model.score(reading.states, reading.tokens))
