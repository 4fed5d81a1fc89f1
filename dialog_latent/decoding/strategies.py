"""How the decoding loop chooses each next word: greedily, by sampling, or in beams."""

from collections.abc import Callable

import torch
from allennlp.common import Registrable
from torch import Tensor

from dialog_latent.modules.decoders.softmax import Softmax

_NUCLEUS_TRIES = 4


class Choice:
    """One search's state. Called at each step with the unfinished `rows`, it returns their next
    words and, if rows take over each other's pasts, the index in `rows` of each one's parent.
    """

    group = 1
    """This many neighbouring rows must be searched together."""

    def __call__(
        self,
        softmax: Softmax,
        hidden: Tensor,
        words: Tensor,
        shifts: Tensor,
        rows: Tensor,
        step: int,
    ) -> tuple[Tensor, Tensor | None]:
        return self.choose(
            softmax.log_probabilities(hidden).scatter_add_(1, words, shifts), rows, step
        )

    def choose(self, scores: Tensor, rows: Tensor, step: int) -> tuple[Tensor, Tensor | None]:
        raise NotImplementedError


class GreedyChoice(Choice):
    def __call__(
        self, softmax: Softmax, hidden: Tensor, words: Tensor, shifts: Tensor, *_: object
    ) -> tuple[Tensor, None]:
        return softmax.best(hidden, words, shifts), None


class NucleusChoice(Choice):
    """Samples by rejection, which needs no sort: a draw from the whole distribution stands if the
    likelier words hold less than `top_p`. If none of a row's draws does, it takes the likeliest.
    """

    def __init__(self, top_p: float, uniforms: Tensor) -> None:
        self._top_p = top_p
        self._uniforms = uniforms.view(len(uniforms), -1, _NUCLEUS_TRIES)

    def choose(self, scores: Tensor, rows: Tensor, step: int) -> tuple[Tensor, None]:
        probabilities = scores.softmax(1)
        totals = probabilities.cumsum(1)
        draws = torch.searchsorted(totals, self._uniforms[rows, step] * totals[:, -1:])
        chosen, pending = torch.empty_like(rows), torch.arange(len(rows), device=rows.device)
        for draw in draws.unbind(1):
            chosen[pending] = draw[pending]
            own = probabilities.gather(1, draw[pending, None])
            ahead = (probabilities - own).clamp_(min=0).sign_().mul_(probabilities).sum(1)
            rejected = ahead >= self._top_p
            pending, probabilities = pending[rejected], probabilities[rejected]
        chosen[pending] = probabilities.argmax(1)
        return chosen, None


class BeamChoice(Choice):
    """A context's rows are its beam. A finished sentence keeps its row, so the beam narrows."""

    def __init__(self, contexts: int, width: int, device: torch.device) -> None:
        self.group = width
        self._totals = torch.full((contexts * width,), -torch.inf, device=device)
        self._totals[::width] = 0

    def choose(self, scores: Tensor, rows: Tensor, step: int) -> tuple[Tensor, Tensor]:
        best, words = scores.topk(min(self.group, scores.size(1)))
        _, beam, sizes = torch.unique_consecutive(
            rows.div(self.group, rounding_mode="floor"), return_inverse=True, return_counts=True
        )
        first = (sizes.cumsum(0) - sizes)[beam]
        rank = torch.arange(len(rows), device=rows.device) - first
        # shape: (beams, width, words kept for each row)
        table = best.new_full((len(sizes), self.group, best.size(1)), -torch.inf)
        table[beam, rank] = self._totals[rows, None] + best
        totals, places = (each[beam, rank] for each in table.flatten(1).topk(self.group))
        # A beam wider than the vocabulary runs out of sentences, and repeats its first.
        places = places.masked_fill(totals == -torch.inf, 0)
        parents = first + places.div(best.size(1), rounding_mode="floor")
        self._totals[rows] = totals
        return words[parents, places % best.size(1)], parents


class Strategy(Registrable):
    """The `decoding` of a config. `noise(size)` gives seeded normal noise, a row for each reply."""

    default_implementation = "greedy"

    def start(
        self, codes: Tensor, draws: int, max_length: int, noise: Callable[[int], Tensor]
    ) -> Choice:
        raise NotImplementedError

    def __str__(self) -> str:
        return "-".join([type(self).__name__.lower(), *map(str, vars(self).values())])


@Strategy.register("greedy")
class Greedy(Strategy):
    def start(self, *_: object) -> Choice:
        return GreedyChoice()


@Strategy.register("nucleus")
class Nucleus(Strategy):
    """Holtzman et al. (2020)."""

    def __init__(self, top_p: float = 0.9) -> None:
        self.top_p = top_p

    def start(
        self, codes: Tensor, draws: int, max_length: int, noise: Callable[[int], Tensor]
    ) -> Choice:
        uniforms = torch.special.ndtr(noise(max_length * _NUCLEUS_TRIES)).clamp(1e-7, 1)
        return NucleusChoice(self.top_p, uniforms)


@Strategy.register("beam")
class Beam(Strategy):
    """As wide as the number of replies. It suits models whose replies share one code."""

    def start(self, codes: Tensor, draws: int, *_: object) -> Choice:
        return BeamChoice(len(codes) // draws, draws, codes.device)
