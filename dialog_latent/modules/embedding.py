"""Word vectors."""

import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary
from allennlp.modules import Embedding
from torch import Tensor, nn

from dialog_latent.kernels.linear import round_up


def build_embedding(embedding: Lazy[Embedding], vocab: Vocabulary) -> Embedding:
    built = embedding.construct(vocab=vocab)
    if built._pretrained_file is None:
        # Random vectors as small as AllenNLP's own would take the LSTMs an epoch to notice.
        nn.init.normal_(built.weight, std=0.3)
    return built


def look_up(embedding: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
    """The vectors of a batch's distinct words, and each token's index among them.

    A batch holds each word about four times, so projecting words in place of tokens saves most of
    an LSTM's input product. The vectors are padded, so that few matrix shapes occur.
    """
    words, index = torch.unique(ids, return_inverse=True)
    words = nn.functional.pad(words, (0, round_up(len(words)) - len(words)))
    return nn.functional.embedding(words, embedding), index
