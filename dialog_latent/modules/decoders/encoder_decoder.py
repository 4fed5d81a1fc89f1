"""One sentence given another."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from dialog_latent.kernels.linear import Linear
from dialog_latent.modules.decoders.attention import Attention, Memory
from dialog_latent.modules.decoders.decoder import Decoder
from dialog_latent.modules.encoders.sentence import SentenceEncoder


class EncoderDecoder(nn.Module):
    """The source's vector gives the decoder's code. With `attention` it sees each word's too."""

    def __init__(
        self, encoder: SentenceEncoder, decoder: Decoder, code_dim: int, attention: bool
    ) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, decoder
        self.code = Linear(encoder.output_dim, code_dim, bounded=encoder.bounded)
        self.attention = None
        if attention:
            self.attention = Attention(encoder.output_dim, decoder.hidden_dim, encoder.bounded)

    def encode(
        self, embedding: Tensor, sources: Sequence[np.ndarray], draws: int = 1
    ) -> tuple[Tensor, Memory | None]:
        """The codes and the memory for `draws` sentences from each source."""
        if self.attention is None:
            vectors, memory = self.encoder(embedding, sources), None
        else:
            vectors, words = self.encoder.with_words(embedding, sources)
            memory = self.attention(words, [len(source) for source in sources], draws)
        return self.code(vectors).repeat_interleave(draws, 0), memory
