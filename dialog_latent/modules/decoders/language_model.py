"""A pretrained language model that reads dialogs and writes their next turns."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from allennlp.common import FromParams
from allennlp.common.util import lazy_groups_of
from torch import Tensor, nn

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.decoding.search import Decoded, SearchOptions, search
from dialog_latent.errors import UserError
from dialog_latent.kernels.causal_lm import CausalLm
from dialog_latent.modules.decoders.decoder import best_of
from dialog_latent.modules.decoders.script import Script
from dialog_latent.text.tokenization import Pieces, Tokenization

OnStart = Callable[[slice, Tensor], None]
"""Is given the rows that are about to be written, and the state after each one's context."""

_THREADS_AT_ONCE = 8
_TOKENS_WRITTEN_AT_ONCE = {"cpu": 3200}
_TOKENS_WRITTEN_AT_ONCE_ON_GPU = 40_000
_ROWS_PER_COPY = 32
"""The most replies that share one copy of their context's keys. Each passes over the others'."""


class Reading(NamedTuple):
    """A row for each token of each example's reply, end markers included."""

    states: Tensor
    """From which the token is predicted."""
    tokens: Tensor
    examples: Tensor
    starts: Tensor
    """The row at which each reply starts, and so the state after its context."""

    def sum(self, values: Tensor) -> Tensor:
        """From a row for each token to one for each reply."""
        totals = values.new_zeros(len(self.starts), *values.shape[1:])
        return totals.index_add(0, self.examples, values)


class DialogLm(nn.Module, FromParams):
    """p(reply | context). The model supplies `network` and `tokenization`.

    # Parameters

    adapter_rank : Of the adapters, which alone learn. With null, every weight learns.
    frozen_share : The share of the lowest layers that get no adapters, and so no backward pass.
    heading : A line before every dialog, which tells a barely tuned model what it is reading.
    """

    def __init__(
        self,
        network: Any,
        tokenization: Tokenization,
        adapter_rank: int | None = 16,
        frozen_share: float = 0.5,
        heading: str = "",
    ) -> None:
        super().__init__()
        if not isinstance(tokenization, Pieces):
            raise UserError("a language model needs the reader's tokenization.type to be pieces")
        if adapter_rank is not None and adapter_rank < 1:
            raise UserError(f"adapter_rank must be null or at least 1, not {adapter_rank}")
        if not 0 <= frozen_share < 1:
            raise UserError(f"frozen_share must be at least 0 and below 1, not {frozen_share}")
        self.model = CausalLm(network, adapter_rank, frozen_share)
        self.tokenization, self.is_adapted = tokenization, adapter_rank is not None
        start = network.config.bos_token_id
        self.script = Script(tokenization, tokenization.start if start is None else start, heading)

    def read(self, examples: Sequence[Example], reach_back: bool = False) -> Reading:
        """With `reach_back`, for training, a reply may see more of its dialog than its context."""
        states, join = [], self.model.join
        threads = self.script.threads(examples, reach_back)
        for group in lazy_groups_of(threads, _THREADS_AT_ONCE):
            wanted = np.flatnonzero(np.concatenate([thread.is_reply[1:] for thread in group]))
            read = self.model.read([thread.ids[:-1] for thread in group])
            states.append(read.index_select(0, join([wanted])))
        replies = [example.reply.ids for example in examples]
        lengths = np.array([len(reply) for reply in replies])
        numbers, starts = np.repeat(np.arange(len(replies)), lengths), lengths.cumsum() - lengths
        return Reading(torch.cat(states), join(replies), join([numbers]), join([starts]))

    def write(
        self,
        examples: Sequence[Example],
        count: int,
        options: SearchOptions,
        on_start: OnStart | None = None,
    ) -> Decoded:
        """`count` replies in all, equally many to each context."""
        draws, device = count // len(examples), self.model.device

        def start(rows: slice) -> _State:
            counts = Counter(row // draws for row in range(rows.start, rows.stop))
            most = draws if options.strategy.shares_code else _ROWS_PER_COPY
            copies = [
                (self.script.prompt(examples[number]), min(most, own - first))
                for number, own in counts.items()
                for first in range(0, own, most)
            ]
            prompts, sizes = zip(*copies, strict=True)
            state = _State(self, prompts, sizes, options.max_length)
            if on_start is not None:
                on_start(rows, state.first)
            return state

        tokens = _TOKENS_WRITTEN_AT_ONCE.get(device.type, _TOKENS_WRITTEN_AT_ONCE_ON_GPU)
        # Each context's keys take about as much room as four long replies.
        at_once = max(1, tokens * draws // ((draws + 4) * max(options.max_length, 40)))
        return search(start, count, device, self.tokenization, options, at_once)


class _State:
    """A `DecoderState` and its own output layer, for `sizes[i]` replies to each prompt i."""

    def __init__(
        self, lm: DialogLm, prompts: Sequence[np.ndarray], sizes: Sequence[int], max_length: int
    ) -> None:
        self._model, self._size, self._most = lm.model, lm.tokenization.size, max(sizes)
        self._cache, last = self._model.remember(prompts, self._most * max_length)
        self._pasts = self._cache.pasts(sizes)
        self.first, self._has_started = last.index_select(0, self._pasts.contexts), False

    @property
    def output_layer(self) -> "_State":
        return self

    def step(self, tokens: Tensor) -> Tensor:
        if not self._has_started:
            self._has_started = True
            return self.first
        attention, self._pasts = self._cache.step(self._pasts, self._most)
        return self._model(tokens, attention)

    def select(self, rows: Tensor) -> None:
        self._pasts = self._pasts.select(rows)

    def log_probabilities(self, hidden: Tensor) -> Tensor:
        # Some networks have more outputs than their tokenizer has pieces.
        return self._model.logits(hidden).log_softmax(1)[:, : self._size]

    def best(
        self, hidden: Tensor, tokens: Tensor, shifts: Tensor, scored: bool
    ) -> tuple[Tensor, Tensor]:
        return best_of(self.log_probabilities(hidden), tokens, shifts)
