"""The turns before the query, as one vector."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from dialog_latent.kernels.linear import round_up
from dialog_latent.modules.conditions.condition import Condition, Encode
from dialog_latent.modules.lstm import BiLstm

if TYPE_CHECKING:
    from dialog_latent.dataset_readers.fields import Example


@Condition.register("history")
class History(Condition):
    """A BiLSTM over the earlier turns' vectors, each flagged if the replier spoke it; then that
    flag for the query. A context without earlier turns gets zeros from the BiLSTM.
    """

    def __init__(self, input_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.lstm = BiLstm(input_dim + 1, hidden_dim)
        self.output_dim = self.lstm.output_dim + 1

    def forward(self, examples: Sequence["Example"], encode: Encode) -> Tensor:
        device = self.lstm.rightward.input.weight.device
        encoded = torch.zeros(len(examples), self.lstm.output_dim, device=device)
        if rows := [row for row, example in enumerate(examples) if len(example.context) > 1]:
            turns = encode([turn for example in examples for turn in example.context[:-1]])
            own = [own for example in examples for own in example.own_turns[:-1]]
            inputs = torch.cat([turns, turns.new_tensor(own)[:, None]], 1)
            inputs = nn.functional.pad(inputs, (0, 0, 0, round_up(len(turns)) - len(turns)))
            lengths = [len(examples[row].context) - 1 for row in rows]
            encoded[rows] = self.lstm(inputs, torch.arange(len(turns), device=device), lengths)
        own_query = encoded.new_tensor([example.own_turns[-1] for example in examples])
        return torch.cat([encoded, own_query[:, None]], 1)
