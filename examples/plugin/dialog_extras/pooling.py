"""An encoder for stage 1."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from dialog_latent.modules.encoders.sentence import SentenceEncoder


@SentenceEncoder.register("attention_pooling")
class AttentionPooling(SentenceEncoder):
    """A learned, weighted mean of a sentence's words. The model supplies `input_dim`."""

    def __init__(self, input_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.output_dim = hidden_dim
        self.project = nn.Linear(input_dim, hidden_dim)
        self.attend = nn.Linear(hidden_dim, 1)

    def forward(self, embedding: Tensor, sentences: Sequence[np.ndarray]) -> Tensor:
        rows = [torch.as_tensor(sentence) for sentence in sentences]
        # shape: (sentences, longest)
        ids = pad_sequence(rows, batch_first=True, padding_value=-1).to(embedding.device)
        words = self.project(nn.functional.embedding(ids.clamp(min=0), embedding)).tanh()
        weights = self.attend(words).masked_fill(ids[..., None] < 0, -torch.inf).softmax(1)
        return (weights * words).sum(1)
