"""The distribution over words, given a decoder's hidden state."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from dialog_latent.kernels.cross_entropy import cross_entropy
from dialog_latent.kernels.linear import Linear, round_up

_ROWS_PER_CHUNK = 256


def zipf_logits(num_words: int) -> Tensor:
    """Log-frequencies by Zipf's law, for words in order of frequency."""
    return -torch.arange(2.0, num_words + 2).log()


class Softmax(nn.Module):
    """A full softmax, or with `cutoffs` an adaptive one (Grave et al. 2017).

    Word ids run from frequent to rare. The head scores the words below the first cutoff, and one
    entry for each cluster of rarer words. Each cluster has its own, narrower softmax.
    `bounded` promises hidden states within [-1, 1].
    """

    def __init__(
        self, hidden_dim: int, num_words: int, cutoffs: Sequence[int] = (), bounded: bool = True
    ) -> None:
        super().__init__()
        self._bounds = [*(cutoff for cutoff in cutoffs if cutoff < num_words), num_words]
        self.head = Linear(hidden_dim, self._bounds[0] + len(self._bounds) - 1, bounded=bounded)
        self.narrow, self.tails = nn.ModuleList(), nn.ModuleList()
        for cluster, (start, stop) in enumerate(zip(self._bounds, self._bounds[1:], strict=False)):
            width = max(16, hidden_dim >> (cluster + 2))
            self.narrow.append(Linear(hidden_dim, width, bias=False, bounded=bounded))
            self.tails.append(Linear(width, stop - start))

    @torch.no_grad()
    def start_from_zipf(self) -> None:
        """Sets the biases to typical word frequencies.

        Left to learn those through its hidden state, a decoder saturates it in its first batches,
        and can take epochs to recover, or never do so.
        """
        logits = zipf_logits(self._bounds[-1])
        self.head.bias[: self._bounds[0]] = logits[: self._bounds[0]]
        for cluster, (start, stop, _, tail) in enumerate(self._clusters(), self._bounds[0]):
            self.head.bias[cluster] = logits[start:stop].logsumexp(0)
            tail.bias.copy_(logits[start:stop] - logits[start])

    def _clusters(self) -> Iterator[tuple[int, int, Any, Any]]:
        return zip(self._bounds, self._bounds[1:], self.narrow, self.tails, strict=False)

    def forward(self, hidden: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """The summed negative log-likelihood, and each row's (which has no gradient)."""
        entries = targets.clone()
        total, losses = torch.zeros((), device=hidden.device), torch.zeros_like(targets).float()
        for cluster, (start, stop, narrow, tail) in enumerate(self._clusters()):
            rows = ((start <= targets) & (targets < stop)).nonzero()[:, 0]
            if len(rows):
                entries[rows] = self._bounds[0] + cluster
                padded = nn.functional.pad(rows, (0, round_up(len(rows)) - len(rows)))
                narrowed = narrow(hidden.index_select(0, padded))[: len(rows)]
                tail_total, losses[rows] = cross_entropy(tail, narrowed, targets[rows] - start)
                total = total + tail_total
        head_total, head_losses = cross_entropy(self.head, hidden, entries)
        return total + head_total, losses + head_losses

    def log_probabilities(self, hidden: Tensor) -> Tensor:
        head = self.head(hidden).log_softmax(1)
        parts = [head[:, : self._bounds[0]]]
        for cluster, (_, _, narrow, tail) in enumerate(self._clusters(), self._bounds[0]):
            parts.append(head[:, cluster, None] + tail(narrow(hidden)).log_softmax(1))
        return torch.cat(parts, 1)

    def best(self, hidden: Tensor, words: Tensor, shifts: Tensor) -> Tensor:
        """Each row's likeliest word, with `shifts` added to its log-probabilities at `words`."""
        if hidden.device.type != "cpu":  # Choosing rows would make the host wait for the device.
            return self.log_probabilities(hidden).scatter_add_(1, words, shifts).argmax(1)
        chunks = (each.split(_ROWS_PER_CHUNK) for each in (hidden, words, shifts))
        return torch.cat([self._best_on_cpu(*chunk) for chunk in zip(*chunks, strict=True)])

    def _best_on_cpu(self, hidden: Tensor, words: Tensor, shifts: Tensor) -> Tensor:
        head = self.head(hidden)
        if not self.tails:
            return _maximum(head.scatter_add_(1, words, shifts))[1]
        entries = head[:, self._bounds[0] :].clone()
        head[:, self._bounds[0] :] = -torch.inf
        score, word = _maximum(head.scatter_add_(1, *_within(words, shifts, 0, self._bounds[0])))
        for cluster, (start, stop, narrow, tail) in enumerate(self._clusters()):
            # No word is likelier than its whole cluster, so most rows can skip it, exactly.
            places, amounts = _within(words, shifts, start, stop)
            ceiling = entries[:, cluster] + amounts.clamp(min=0).amax(1)
            rows = (ceiling > score).nonzero()[:, 0]
            if len(rows):
                scores = tail(narrow(hidden[rows])).log_softmax(1)
                rival, place = _maximum(scores.scatter_add_(1, places[rows], amounts[rows]))
                rival += entries[rows, cluster]
                word[rows] = torch.where(rival > score[rows], start + place, word[rows])
                score[rows] = torch.maximum(rival, score[rows])
        return word


def _within(words: Tensor, shifts: Tensor, start: int, stop: int) -> tuple[Tensor, Tensor]:
    outside = (words < start) | (words >= stop)
    return (words - start).masked_fill_(outside, 0), shifts.masked_fill(outside, 0)


def _maximum(scores: Tensor) -> tuple[Tensor, Tensor]:
    place = torch.from_numpy(scores.numpy().argmax(1))  # NumPy's is vectorised; torch's is not.
    return scores.gather(1, place[:, None])[:, 0], place
