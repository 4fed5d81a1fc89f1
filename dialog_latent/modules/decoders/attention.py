"""Lets a decoder look back at the words of its source."""

import torch
from torch import Tensor, nn

from dialog_latent.kernels.linear import Linear


class Attention(nn.Module):
    """Luong's global attention, without input feeding: tanh(W [h; sum of weight * word state])."""

    def __init__(self, source_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.project = Linear(source_dim, hidden_dim, bias=False, bounded=True)
        self.combine = Linear(2 * hidden_dim, hidden_dim)

    def remember(self, states: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor]:
        """The sources' word states, padded, and where the padding is."""
        places = torch.arange(max(lengths), device=states.device)
        words = places < places.new_tensor(lengths)[:, None]
        # Not `pad_sequence`, whose backward pass copies the whole batch once for each source.
        memory = states.new_zeros(*words.shape, self.project.out_features)
        return memory.index_put_((words,), self.project(states)), ~words

    def forward(self, memory: Tensor, padding: Tensor, sources: Tensor, hidden: Tensor) -> Tensor:
        """Row i of `hidden` attends to source `sources[i]`."""
        # Rows are grouped by source, so that no source's states are copied for each of its rows.
        used, group, sizes = sources.unique(return_inverse=True, return_counts=True)
        order = group.sort(stable=True).indices
        place = order.argsort() - (sizes.cumsum(0) - sizes)[group]
        queries = memory.new_zeros(len(used), int(sizes.max()), hidden.size(1))
        queries[group, place] = hidden.float()
        memory = memory.index_select(0, used)
        scores = (queries @ memory.mT).masked_fill(padding[used, None], -torch.inf)
        attended = (scores.softmax(2) @ memory)[group, place]
        return self.combine(torch.cat([hidden, attended.to(hidden.dtype)], 1)).tanh()
