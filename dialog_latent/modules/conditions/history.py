"""Earlier turns to one vector."""

import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from dialog_latent.kernels.linear import round_up
from dialog_latent.modules.lstm import BiLstm


class ContextEncoder(nn.Module, FromParams):
    """A BiLSTM over a vector for each turn, joined with a flag for who spoke it."""

    def __init__(self, input_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.lstm = BiLstm(input_dim + 1, hidden_dim)
        self.output_dim = self.lstm.output_dim

    def forward(self, turns: Tensor, own_turns: list[bool], lengths: list[int]) -> Tensor:
        """`turns` holds all contexts' turns end to end. A context without any gets zeros."""
        encoded = turns.new_zeros(len(lengths), self.output_dim)
        rows = [row for row, length in enumerate(lengths) if length]
        if rows:
            inputs = torch.cat([turns, turns.new_tensor(own_turns)[:, None]], 1)
            inputs = nn.functional.pad(inputs, (0, 0, 0, round_up(len(turns)) - len(turns)))
            index = torch.arange(len(turns), device=turns.device)
            encoded[rows] = self.lstm(inputs, index, [lengths[row] for row in rows])
        return encoded
