"""Lets a decoder look back at the words of its source."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from dialog_latent.kernels.linear import Linear


class Attention(nn.Module):
    """Luong's global attention, without input feeding: tanh(W [h; sum of weight * word state])."""

    def __init__(self, source_dim: int, hidden_dim: int, bounded: bool = False) -> None:
        super().__init__()
        self.project = Linear(source_dim, hidden_dim, bias=False, bounded=bounded)
        self.combine = Linear(2 * hidden_dim, hidden_dim)

    def forward(self, states: Tensor, lengths: list[int], draws: int) -> "Memory":
        """`states` holds the sources' words end to end. Each source has `draws` sentences."""
        places = torch.arange(max(lengths), device=states.device)
        words = places < places.new_tensor(lengths)[:, None]
        # Not `pad_sequence`, whose backward pass copies the whole batch once for each source.
        padded = states.new_zeros(*words.shape, self.project.out_features)
        return Memory(
            self.combine, padded.index_put_((words,), self.project(states)), ~words, draws
        )


class Memory(NamedTuple):
    """The sources of a batch of sentences."""

    combine: nn.Module
    states: Tensor
    """shape: (sources, words, hidden_dim)"""
    padding: Tensor
    draws: int

    def of(self, sentences: slice) -> "Memory":
        """For the sentences of whole sources, or some of one source's."""
        sources = slice(sentences.start // self.draws, (sentences.stop - 1) // self.draws + 1)
        return self._replace(states=self.states[sources], padding=self.padding[sources])

    def read(self, hidden: Tensor, sentences: Tensor, steps: int = 1) -> Tensor:
        """Row i of `hidden` belongs to sentence `sentences[i]`, which has at most `steps` rows."""
        # Rows are grouped by source, so that no source's states are copied for each of its rows.
        sources, states, padding = sentences // self.draws, self.states, self.padding
        ordered, order = sources.sort(stable=True)
        places, width = order.argsort() - torch.searchsorted(ordered, sources), self.draws * steps
        if hidden.device.type == "cpu":  # On a GPU, trimming would make the host wait.
            used, sources = sources.unique(return_inverse=True)
            states, padding, width = (
                states.index_select(0, used),
                padding[used],
                int(places.max()) + 1,
            )
        queries = states.new_zeros(len(states), width, hidden.size(1))
        queries[sources, places] = hidden.float()
        scores = (queries @ states.mT).masked_fill(padding[:, None], -torch.inf)
        attended = (scores.softmax(2) @ states)[sources, places]
        return self.combine(torch.cat([hidden, attended.to(hidden.dtype)], 1)).tanh()
