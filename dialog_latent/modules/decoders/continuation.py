"""Writes many replies to each context with a transformer, which reads the context only once."""

from collections.abc import Sequence

from torch import Tensor

from dialog_latent.kernels.attention import Cache
from dialog_latent.modules.decoders.dialog_decoder import DialogDecoder, Turns


class Continuation:
    """A `DecoderState` whose rows are `draws[i]` replies to each context i.

    `codes` has a row for each turn of `contexts`, and `reply_codes` for each reply.
    """

    def __init__(
        self,
        decoder: DialogDecoder,
        contexts: Turns,
        codes: Tensor,
        reply_codes: Tensor,
        draws: Sequence[int],
        max_length: int,
    ) -> None:
        self._decoder, self.output_layer = decoder, decoder.softmax
        self._cache = Cache(contexts.lengths, max(draws) * max_length, codes.device)
        self._pasts, self._most = self._cache.pasts(draws), max(draws)
        self._conditions = decoder.condition(reply_codes, [True] * len(reply_codes))
        if contexts.sentences:
            decoder.states(codes, contexts, self._cache.read_contexts())

    def step(self, tokens: Tensor) -> Tensor:
        attention, self._pasts = self._cache.step(self._pasts, self._most)
        return self._decoder.transformer(tokens, attention.positions, self._conditions, attention)

    def select(self, rows: Tensor) -> None:
        self._pasts, self._conditions = self._pasts.select(rows), self._conditions[rows]
