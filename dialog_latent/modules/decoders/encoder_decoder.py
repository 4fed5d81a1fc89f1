"""One sentence given another."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn

from dialog_latent.kernels.linear import Linear
from dialog_latent.modules.decoders.attention import Attention
from dialog_latent.modules.decoders.lstm import Decoder, Readout
from dialog_latent.modules.encoders.sentence import SentenceLstm


class EncoderDecoder(nn.Module):
    """The encoder's last states give the decoder's code. With `attention` it sees the rest too."""

    def __init__(self, encoder: SentenceLstm, decoder: Decoder, attention: bool) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, decoder
        self.code = Linear(encoder.output_dim, decoder.latent_dim, bounded=True)
        self.attention = Attention(encoder.output_dim, decoder.hidden_dim) if attention else None

    def forward(
        self, embedding: Tensor, sources: Sequence[np.ndarray], targets: Sequence[np.ndarray]
    ) -> tuple[Tensor, Tensor]:
        """-log p(target | source), summed and for each target. Sources may have several each."""
        codes, readout = self.condition(embedding, sources, len(targets) // len(sources))
        return self.decoder(embedding, codes, targets, readout)

    def condition(
        self, embedding: Tensor, sources: Sequence[np.ndarray], draws: int
    ) -> tuple[Tensor, Readout | None]:
        """What the decoder needs to write `draws` sentences for each source."""
        states = self.encoder.read(embedding, sources, every_word=True)
        lengths = [len(source) for source in sources]
        ends = torch.tensor(list(accumulate(lengths)), device=states.device)
        rightward, leftward = states.chunk(2, 1)
        summary = torch.cat([rightward[ends - 1], leftward[ends - ends.new_tensor(lengths)]], 1)
        codes = self.code(summary).repeat_interleave(draws, 0)
        if (attention := self.attention) is None:
            return codes, None
        memory = attention.remember(states, lengths)
        return codes, lambda rows, hidden: attention(
            *memory, rows.div(draws, rounding_mode="floor"), hidden
        )
