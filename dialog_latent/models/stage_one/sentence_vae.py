"""The paper's stage 1: an LSTM autoencoder of single sentences."""

from collections.abc import Sequence
from typing import Any

from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import Embedding
from torch import Tensor

from dialog_latent.archives.format1.weight_names import rename_weights
from dialog_latent.dataset_readers.fields import Example, Utterance
from dialog_latent.decoding.search import Decoded, SearchOptions, search
from dialog_latent.models.stage_one.vae import Vae
from dialog_latent.modules.decoders.decoder import Decoder
from dialog_latent.modules.embedding import build_embedding
from dialog_latent.modules.encoders.posterior import PosteriorEncoder
from dialog_latent.modules.encoders.sentence import SentenceEncoder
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
        encoder: Lazy[SentenceEncoder],
        decoder: Lazy[Decoder],
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.embedding = build_embedding(embedding, vocab)
        size = self.embedding.get_output_dim()
        self.encoder = PosteriorEncoder(encoder.construct(input_dim=size), self.latent_dim)
        self.decoder = decoder.construct(
            tokenization=self.tokenization,
            num_words=self.tokenization.size,
            embedding_dim=size,
            latent_dim=self.latent_dim,
        )
        self.register_load_state_dict_pre_hook(rename_weights)

    def forward(self, utterances: list[Utterance]) -> dict[str, Any]:
        sentences = [each.ids for each in utterances]
        return self.autoencode(
            utterances, lambda codes: self.decoder(self.embedding.weight, codes, sentences)
        )

    def encode(self, utterances: Sequence[Utterance]) -> Gaussian:
        return self.encoder(self.embedding.weight, [each.ids for each in utterances])

    def decode(
        self, codes: Tensor, options: SearchOptions, contexts: Sequence[Example] = ()
    ) -> Decoded:
        return search(
            lambda rows: self.decoder.start(self.embedding.weight, codes[rows]),
            len(codes),
            codes.device,
            self.tokenization,
            options,
        )

    def log_probabilities(
        self, codes: Tensor, utterances: Sequence[Utterance], contexts: Sequence[Example] = ()
    ) -> Tensor:
        sentences = [each.ids for each in utterances]
        return self.decoder.log_probabilities(self.embedding.weight, codes, sentences)
