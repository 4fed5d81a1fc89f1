"""The hierarchical encoder-decoder of Serban et al. (2016)."""

from collections.abc import Sequence
from typing import Any

from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.models.baselines.hierarchical import HierarchicalModel
from dialog_latent.models.reply_model import Generated
from dialog_latent.models.reply_options import ReplyOptions


@Model.register("hred")
class Hred(HierarchicalModel):
    """J = -log p(reply | context). It has no latent, so greedy replies are all the same."""

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self.decoder = self.new_decoder(latent_dim=self.condition_dim)

    def loss(self, examples: list[Example], player: str | None) -> Tensor:
        context = self.read_context(examples, self.encode(examples))
        return self.reconstruction(self.decoder, context, examples)

    def log_likelihood(self, examples: Sequence[Example]) -> Tensor:
        context = self.read_context(examples, self.encode(examples))
        return self.likelihoods(self.decoder, context, examples)

    def generate(self, examples: Sequence[Example], options: ReplyOptions) -> Generated:
        context = self.read_context(examples, self.encode(examples))
        codes = context.repeat_interleave(options.num_responses, 0)
        return Generated(self.write(self.decoder, codes, examples, options))
