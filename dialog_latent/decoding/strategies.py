"""How the search loop chooses each next token: greedily, by sampling, or in beams."""

from typing import NamedTuple, Protocol

import torch
from allennlp.common import Registrable
from torch import Tensor

from dialog_latent.errors import UserError

_NUCLEUS_TRIES = 4


class Step(NamedTuple):
    number: int
    rows: Tensor
    """The numbers of the rows that are still decoded, in order."""
    ended: Tensor
    """Which of them have ended. A GPU drops those only now and then; their choices are ignored."""


class Chooser(Protocol):
    """One search's state. On a GPU it must not make the host wait."""

    def __call__(self, scores: Tensor, step: Step) -> tuple[Tensor, Tensor | None]:
        """Each row's next token and, if rows take over each other's pasts, the index in
        `step.rows` of each one's parent. `scores` are log-probabilities after any steering.
        """


class Strategy(Registrable):
    """The `decoding` of a config."""

    default_implementation = "greedy"
    noise_per_step = 0
    """The random numbers that a row needs at each step."""
    shares_code = False
    """Whether all of a context's rows start from one latent code, and are searched together."""

    def start(self, noise: Tensor, draws: int) -> Chooser:
        """`noise` is seeded, standard normal and shaped (rows, steps, noise_per_step). Each
        context has `draws` neighbouring rows.
        """
        raise NotImplementedError

    def __str__(self) -> str:
        """Names the strategy in signatures."""
        return "-".join([type(self).__name__.lower(), *map(str, vars(self).values())])


@Strategy.register("greedy")
class Greedy(Strategy):
    def start(self, noise: Tensor, draws: int) -> Chooser:
        return lambda scores, step: (scores.argmax(1), None)


@Strategy.register("nucleus")
class Nucleus(Strategy):
    """Holtzman et al. (2020), by rejection, which needs no sort: a draw from the whole distribution
    stands if the likelier tokens hold less than `top_p`. If none of a row's draws does, it takes
    the likeliest token.
    """

    noise_per_step = _NUCLEUS_TRIES

    def __init__(self, top_p: float = 0.9, temperature: float = 1.0) -> None:
        if not 0 < top_p <= 1:
            raise UserError(f"decoding.top_p must be above 0 and at most 1, not {top_p}")
        if not temperature > 0:
            raise UserError(f"decoding.temperature must be above 0, not {temperature}")
        self.top_p, self.temperature = top_p, temperature

    def start(self, noise: Tensor, draws: int) -> Chooser:
        uniforms = torch.special.ndtr(noise).clamp(1e-7, 1)
        return lambda scores, step: (self._sample(scores, uniforms[step.rows, step.number]), None)

    def __str__(self) -> str:
        heat = "" if self.temperature == 1 else f"-t{self.temperature}"
        return f"nucleus-{self.top_p}{heat}"

    def _sample(self, scores: Tensor, uniforms: Tensor) -> Tensor:
        probabilities = (scores if self.temperature == 1 else scores / self.temperature).softmax(1)
        totals = probabilities.cumsum(1)
        draws = torch.searchsorted(totals, uniforms * totals[:, -1:]).unbind(1)
        if scores.device.type != "cpu":  # Picking out the rejected rows would make the host wait.
            chosen = probabilities.argmax(1)
            for draw in reversed(draws):
                chosen = torch.where(self._rejects(probabilities, draw), chosen, draw)
            return chosen

        chosen, pending = torch.empty_like(draws[0]), torch.arange(len(scores))
        for draw in draws:
            chosen[pending] = draw[pending]
            rejected = self._rejects(probabilities, draw[pending])
            pending, probabilities = pending[rejected], probabilities[rejected]
        chosen[pending] = probabilities.argmax(1)
        return chosen

    def _rejects(self, probabilities: Tensor, tokens: Tensor) -> Tensor:
        own = probabilities.gather(1, tokens[:, None])
        likelier = (probabilities - own).clamp_(min=0).sign_()
        return likelier.mul_(probabilities).sum(1) >= self.top_p


@Strategy.register("beam")
class Beam(Strategy):
    """As wide as the number of replies, which all come from one latent code."""

    shares_code = True

    def start(self, noise: Tensor, draws: int) -> Chooser:
        return _Beams(len(noise) // draws, draws, noise.device)


class _Beams:
    """A context's rows are its beam. A finished sentence keeps its row, so the beam narrows."""

    def __init__(self, contexts: int, width: int, device: torch.device) -> None:
        self._totals = torch.full((contexts, width), -torch.inf, device=device)
        self._totals[:, 0] = 0

    def __call__(self, scores: Tensor, step: Step) -> tuple[Tensor, Tensor]:
        contexts, width = self._totals.shape
        kept = min(width, scores.size(1))
        best, tokens = scores.topk(kept)
        beam, slot = step.rows // width, step.rows % width
        indices = torch.arange(len(scores), device=scores.device)

        so_far = self._totals[beam, slot].masked_fill(step.ended, -torch.inf)
        table = best.new_full((contexts, width, kept), -torch.inf)
        table[beam, slot] = so_far[:, None] + best
        # The nth unfinished row of a beam takes the beam's nth best continuation.
        unfinished, index_of = step.rows.new_zeros(2, contexts, width)
        unfinished[beam, slot], index_of[beam, slot] = (~step.ended).long(), indices
        rank = (unfinished.cumsum(1) - unfinished)[beam, slot]
        totals, places = (each[beam, rank] for each in table.flatten(1).topk(width))
        # A beam wider than the vocabulary runs out of sentences, and repeats its first.
        places = torch.where(totals == -torch.inf, unfinished.argmax(1)[beam] * kept, places)
        parents = torch.where(step.ended, indices, index_of[beam, places // kept])
        self._totals[beam, slot] = totals
        return tokens[parents, places % kept], parents
