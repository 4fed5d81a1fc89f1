"""The variational hierarchical conversation RNN of Park et al. (2018)."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from torch import Tensor, nn

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.kernels.linear import Linear
from dialog_latent.models.baselines.hierarchical import Encoded
from dialog_latent.models.baselines.vhred import Vhred
from dialog_latent.modules.latents.gaussian import Gaussian
from dialog_latent.modules.lstm import BiLstm


@Model.register("vhcr")
class Vhcr(Vhred):
    """VHRED plus a latent for the whole conversation, which the context network, both latent
    networks and the decoder all see. To reply, it is inferred from the context alone.

    `utterance_drop` is the chance that the context network gets a learned vector for a turn.
    """

    def __init__(
        self, vocab: Vocabulary, conversation_dim: int, utterance_drop: float = 0.25, **kwargs: Any
    ) -> None:
        super().__init__(vocab, thread_dim=conversation_dim, **kwargs)
        self.inference = BiLstm(self.turn_dim, self.context.recurrent.in_features // 2)
        self.conversation = Linear(self.inference.output_dim, 2 * conversation_dim, bounded=True)
        self.unknown_turn = nn.Parameter(torch.zeros(self.turn_dim))
        self._utterance_drop = utterance_drop

    def condition(self, examples: Sequence[Example], encoded: Encoded) -> tuple[Tensor, Tensor]:
        threads, turns, _ = encoded
        every_turn = torch.arange(len(turns), device=self.device)
        states = self.inference(turns, every_turn, threads.lengths)
        posterior = Gaussian.of(self.conversation(states))
        kl = posterior.kl_from_standard().sum() / len(examples)
        codes = posterior.mean
        if self.training:
            self.means(conversation_kl=kl)
            codes = posterior.sample()
            dropped = torch.rand(len(turns), 1, device=self.device) < self._utterance_drop
            encoded = encoded._replace(turns=torch.where(dropped, self.unknown_turn, turns))
        own_codes = codes.index_select(0, every_turn.new_tensor(threads.numbers))
        return torch.cat([self.read_context(examples, encoded, codes), own_codes], 1), kl
