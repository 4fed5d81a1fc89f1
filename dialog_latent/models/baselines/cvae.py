"""The conditional VAE of Zhao et al. (2017)."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor, nn

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.kernels.linear import Linear
from dialog_latent.models.baselines.vhred import Vhred
from dialog_latent.modules.decoders.softmax import zipf_logits


@Model.register("cvae")
class Cvae(Vhred):
    """VHRED's bound, plus bow_weight * -log p(the reply's bag of words | context, z).

    The bag has no word before it to lean on, so that loss keeps the latent in use.
    """

    def __init__(self, vocab: Vocabulary, bow_weight: float = 1.0, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self._bow_weight = bow_weight
        if bow_weight:
            hidden_dim = self.decoder.hidden_dim
            hidden = Linear(self.code_dim, hidden_dim)
            words = Linear(hidden_dim, vocab.get_vocab_size())
            words.bias.data = zipf_logits(words.out_features)
            self.bag_of_words = nn.Sequential(hidden, nn.Tanh(), words)

    def explain(self, codes: Tensor, examples: Sequence[Example]) -> Tensor:
        nll = super().explain(codes, examples)
        if not self._bow_weight:
            return nll
        log_probabilities = self.bag_of_words(codes).log_softmax(1)
        size = log_probabilities.size(1)
        places = [
            row * size + w for row, e in enumerate(examples) for w in e.reply.ids[:-1].tolist()
        ]
        chosen = log_probabilities.view(-1).index_select(
            0, torch.tensor(places).long().to(self.device)
        )
        bag_loss = -chosen.sum() / len(examples)
        self.means(bow_loss=bag_loss)
        return nll + self._bow_weight * bag_loss
