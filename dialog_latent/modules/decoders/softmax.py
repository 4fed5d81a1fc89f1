"""The distribution over words, given a decoder's hidden state."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from dialog_latent.kernels.cross_entropy import cross_entropy
from dialog_latent.kernels.linear import Linear, round_up
from dialog_latent.modules.decoders.decoder import best_of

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
        self.projections, self.tails = nn.ModuleList(), nn.ModuleList()
        for cluster, (start, stop) in enumerate(zip(self._bounds, self._bounds[1:], strict=False)):
            width = max(16, hidden_dim >> (cluster + 2))
            self.projections.append(Linear(hidden_dim, width, bias=False, bounded=bounded))
            self.tails.append(Linear(width, stop - start))
        self._start_from_zipf()

    @torch.no_grad()
    def _start_from_zipf(self) -> None:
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
        return zip(self._bounds, self._bounds[1:], self.projections, self.tails, strict=False)

    def forward(self, hidden: Tensor, targets: Tensor) -> Tensor:
        """The summed negative log-likelihood. It never holds all the logits."""
        parts = self._parts(hidden, targets)
        return torch.stack([cross_entropy(*part[1:])[0] for part in parts]).sum()

    def log_probabilities_of(self, hidden: Tensor, targets: Tensor) -> Tensor:
        """Each row's log-probability of its target, with gradients if they are enabled."""
        result = torch.zeros(len(targets), device=hidden.device)
        for rows, layer, inputs, wanted in self._parts(hidden, targets):
            if torch.is_grad_enabled():
                losses = nn.functional.cross_entropy(
                    layer(inputs).float(), wanted, reduction="none"
                )
            else:
                losses = cross_entropy(layer, inputs, wanted)[1]
            result = result.index_add(0, rows, -losses)
        return result

    def _parts(
        self, hidden: Tensor, targets: Tensor
    ) -> Iterator[tuple[Tensor, Any, Tensor, Tensor]]:
        """For each softmax that the targets need: their rows, its layer, inputs and targets."""
        entries = targets.clone()
        for cluster, (start, stop, project, tail) in enumerate(self._clusters(), self._bounds[0]):
            rows = ((start <= targets) & (targets < stop)).nonzero()[:, 0]
            if len(rows):
                entries[rows] = cluster
                padded = nn.functional.pad(rows, (0, round_up(len(rows)) - len(rows)))
                projected = project(hidden.index_select(0, padded))[: len(rows)]
                yield rows, tail, projected, targets[rows] - start
        yield torch.arange(len(targets), device=targets.device), self.head, hidden, entries

    def log_probabilities(self, hidden: Tensor) -> Tensor:
        head = self.head(hidden).log_softmax(1)
        parts = [head[:, : self._bounds[0]]]
        for cluster, (_, _, project, tail) in enumerate(self._clusters(), self._bounds[0]):
            parts.append(head[:, cluster, None] + tail(project(hidden)).log_softmax(1))
        return torch.cat(parts, 1)

    def best(
        self, hidden: Tensor, words: Tensor, shifts: Tensor, scored: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        """See `OutputLayer`."""
        if hidden.device.type != "cpu":  # Choosing rows would make the host wait for the device.
            return best_of(self.log_probabilities(hidden), words, shifts)
        best, log_probabilities = [], []
        for rows in (slice(i, i + _ROWS_PER_CHUNK) for i in range(0, len(hidden), _ROWS_PER_CHUNK)):
            head = self.head(hidden[rows])
            normalizer = head.logsumexp(1) if scored else None
            score, word = self._best_on_cpu(head, hidden[rows], words[rows], shifts[rows])
            best.append(word)
            if normalizer is not None:
                shift = torch.where(words[rows] == word[:, None], shifts[rows], 0).sum(1)
                log_probabilities.append(score - shift - normalizer)
        return torch.cat(best), torch.cat(log_probabilities) if scored else None

    def _best_on_cpu(
        self, head: Tensor, hidden: Tensor, words: Tensor, shifts: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The highest shifted score, on the scale of `head`, and its word."""
        if not self.tails:
            return _maximum(head.scatter_add_(1, words, shifts))
        entries = head[:, self._bounds[0] :].clone()
        head[:, self._bounds[0] :] = -torch.inf
        score, word = _maximum(head.scatter_add_(1, *_within(words, shifts, 0, self._bounds[0])))
        for cluster, (start, stop, project, tail) in enumerate(self._clusters()):
            # No word is likelier than its whole cluster, so most rows can skip it, exactly.
            places, amounts = _within(words, shifts, start, stop)
            ceiling = entries[:, cluster] + amounts.clamp(min=0).amax(1)
            rows = (ceiling > score).nonzero()[:, 0]
            if len(rows):
                scores = tail(project(hidden[rows])).log_softmax(1)
                rival, place = _maximum(scores.scatter_add_(1, places[rows], amounts[rows]))
                rival += entries[rows, cluster]
                word[rows] = torch.where(rival > score[rows], start + place, word[rows])
                score[rows] = torch.maximum(rival, score[rows])
        return score, word


def _within(words: Tensor, shifts: Tensor, start: int, stop: int) -> tuple[Tensor, Tensor]:
    outside = (words < start) | (words >= stop)
    return (words - start).masked_fill_(outside, 0), shifts.masked_fill(outside, 0)


def _maximum(scores: Tensor) -> tuple[Tensor, Tensor]:
    place = torch.from_numpy(scores.numpy().argmax(1))  # NumPy's is vectorised; torch's is not.
    return scores.gather(1, place[:, None])[:, 0], place
