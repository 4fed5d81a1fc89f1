"""The decoding loop that every model uses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor

from dialog_latent.decoding.steering import Steering
from dialog_latent.decoding.strategies import Greedy, Step, Strategy
from dialog_latent.modules.decoders.decoder import DecoderState, OutputLayer
from dialog_latent.text.tokenization import Tokenization

_CPU_PACE, _GPU_PACE = (1024, 1), (8192, 8)
"""The rows decoded at once, and the steps between dropping finished rows, which makes the host
wait for a GPU."""


@dataclass(frozen=True)
class SearchOptions:
    min_length: int
    max_length: int
    strategy: Strategy = field(default_factory=Greedy)
    draws: int = 1
    """Each context has this many neighbouring rows."""
    noise: Callable[[int], Tensor] | None = None
    """Gives that many seeded normal numbers for each row. A strategy that samples needs it."""
    steering: Steering | None = None
    tilt: Callable[[Tensor, Tensor, Tensor], Tensor] | None = None
    """Steering of every token: from the rows' log-probabilities, hidden states and numbers, to new
    log-probabilities."""
    scored: bool = False
    """Whether to return log-probabilities."""


class Decoded(NamedTuple):
    sentences: list[list[int]]
    """Without their end markers, and with none of the tokenization's `never_written` ids."""
    log_probabilities: Tensor | None
    """Of each sentence and any end marker that it reached, before steering and temperature."""


@torch.no_grad()
def search(
    start: Callable[[slice], DecoderState],
    count: int,
    device: torch.device,
    tokenization: Tokenization,
    options: SearchOptions,
    rows_at_once: int | None = None,
) -> Decoded:
    """Writes `count` sentences. `start` is called for one slice of them after another. A slice
    holds whole contexts, or part of one that has more rows than `rows_at_once`.
    """
    usual_rows, check_every = _CPU_PACE if device.type == "cpu" else _GPU_PACE
    noise = torch.empty(count, options.max_length, 0, device=device)
    if per_step := options.strategy.noise_per_step:
        assert options.noise is not None
        noise = options.noise(options.max_length * per_step).view(count, -1, per_step)

    tokens = torch.full((count, options.max_length + 1), tokenization.end, device=device)
    totals = torch.zeros(count, device=device)
    for part in _slices(count, rows_at_once or usual_rows, options):
        chooser = _Chooser(options, tokenization, noise[part], part.start)
        _write(start(part), chooser, tokens[part], totals[part], tokenization.end, check_every)
    sentences = [row[: row.index(tokenization.end)] for row in tokens.tolist()]
    return Decoded(sentences, totals if options.scored else None)


def _slices(count: int, most: int, options: SearchOptions) -> Iterator[slice]:
    block = max(1, most // options.draws) * options.draws
    size = block if options.strategy.shares_code else most
    for first in range(0, count, block):
        stop = min(first + block, count)
        yield from (slice(row, min(row + size, stop)) for row in range(first, stop, size))


class _Chooser:
    """A strategy, under the bans and the steering that hold for all of them."""

    def __init__(
        self, options: SearchOptions, tokenization: Tokenization, noise: Tensor, first_row: int
    ) -> None:
        self._options, self._first_row = options, first_row
        self._choose = options.strategy.start(noise, options.draws)
        banned = [tokenization.end, *tokenization.never_written]
        self._banned = torch.tensor([banned], device=noise.device)
        self._penalties = torch.full(self._banned.shape, -torch.inf, device=noise.device)
        self._later_penalties = self._penalties.masked_fill(self._banned == tokenization.end, 0)

    def __call__(
        self, layer: OutputLayer, hidden: Tensor, step: Step, written: Tensor
    ) -> tuple[Tensor, Tensor | None, Tensor | None]:
        """The next tokens; any parents; and if they are wanted, the tokens' log-probabilities."""
        options = self._options
        penalties = self._penalties if step.number < options.min_length else self._later_penalties
        tokens, shifts = (each.expand(len(hidden), -1) for each in (self._banned, penalties))
        if options.steering is not None:
            so_far = written[step.rows, : step.number]
            steered, amounts = options.steering(step.rows + self._first_row, so_far)
            tokens, shifts = torch.cat([tokens, steered], 1), torch.cat([shifts, amounts], 1)

        if type(options.strategy) is Greedy and options.tilt is None:
            chosen, gains = layer.best(hidden, tokens, shifts, options.scored)
            return chosen, None, gains if options.scored else None
        scores = plain = layer.log_probabilities(hidden)
        if options.tilt is not None:
            scores = options.tilt(plain, hidden, step.rows + self._first_row)
        if not options.scored:
            return *self._choose(scores.scatter_add_(1, tokens, shifts), step), None
        chosen, parents = self._choose(scores.scatter_add(1, tokens, shifts), step)
        sources = torch.arange(len(chosen), device=chosen.device) if parents is None else parents
        return chosen, parents, plain[sources, chosen]


def _write(
    state: DecoderState,
    choose: _Chooser,
    tokens: Tensor,
    totals: Tensor,
    end: int,
    check_every: int,
) -> None:
    """Fills in `tokens`, which start as end markers, and adds log-probabilities to `totals`."""
    rows = torch.arange(len(tokens), device=tokens.device)
    last, ended = torch.full_like(rows, end), torch.zeros_like(rows, dtype=torch.bool)
    for number in range(tokens.size(1) - 1):
        step = Step(number, rows, ended)
        last, parents, gains = choose(state.output_layer, state.step(last), step, tokens)
        if parents is not None:
            tokens[rows], totals[rows] = tokens[rows[parents]], totals[rows[parents]]
            state.select(parents)
        if gains is not None:
            totals[rows] += gains.masked_fill(ended, 0)
        tokens[rows, number] = last = last.masked_fill(ended, end)
        ended = last == end

        if (number + 1) % check_every == 0:
            alive = (~ended).nonzero()[:, 0]
            if len(alive) == 0:
                return
            if len(alive) < len(rows):
                rows, last, ended = rows[alive], last[alive], ended[alive]
                state.select(alive)
