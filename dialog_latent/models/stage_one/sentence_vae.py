"""The paper's stage 1: an LSTM autoencoder of single sentences."""

from collections.abc import Sequence
from typing import Any

from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import Embedding
from torch import Tensor

from dialog_latent.dataset_readers.fields import Example, Utterance
from dialog_latent.decoding.search import Steering, search
from dialog_latent.models.stage_one.vae import Vae
from dialog_latent.modules.decoders.lstm import Decoder
from dialog_latent.modules.embedding import build_embedding
from dialog_latent.modules.encoders.sentence import Encoder
from dialog_latent.modules.latents.gaussian import Gaussian


@Model.register("sentence_vae")
class SentenceVae(Vae):
    """
    # Parameters

    embedding : Word vectors, shared by encoder and decoder; `pretrained_file` may supply them.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        embedding: Lazy[Embedding],
        encoder: Lazy[Encoder],
        decoder: Lazy[Decoder],
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.embedding = build_embedding(embedding, vocab)
        sizes = {"embedding_dim": self.embedding.get_output_dim(), "latent_dim": self.latent_dim}
        self.encoder = encoder.construct(**sizes)
        self.decoder = decoder.construct(num_words=vocab.get_vocab_size(), **sizes)

    def forward(self, utterances: list[Utterance]) -> dict[str, Any]:
        sentences = [each.ids for each in utterances]
        return self.autoencode(
            utterances, lambda codes: self.decoder(self.embedding.weight, codes, sentences)[0]
        )

    def encode(self, utterances: Sequence[Utterance]) -> Gaussian:
        return self.encoder(self.embedding.weight, [each.ids for each in utterances])

    def decode(
        self,
        codes: Tensor,
        min_length: int,
        max_length: int,
        steering: Steering | None = None,
        contexts: Sequence[Example] = (),
    ) -> list[list[int]]:
        return search(self.decoder, self.embedding.weight, codes, min_length, max_length, steering)
