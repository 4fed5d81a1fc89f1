"""A causal language model of `transformers`, without padding and with fast linear layers."""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS
from transformers.pytorch_utils import Conv1D

from dialog_latent.errors import UserError
from dialog_latent.kernels.adapted_linear import AdaptedLinear, SharedInput
from dialog_latent.kernels.attention import Attention, Cache

Ids = Sequence[int] | np.ndarray

FAMILIES = (
    "gemma",
    "gpt2",
    "gpt_neox",
    "llama",
    "mistral",
    "olmo",
    "olmo2",
    "phi",
    "phi3",
    "qwen2",
)
"""Their attention can be replaced, and their logits are a plain product."""
_LOGITS_AT_ONCE = 256
_attention: ContextVar[Attention] = ContextVar("attention")


def _attend(
    module: nn.Module, *inputs: Tensor, scaling: float | None = None, **_: Any
) -> tuple[Tensor, None]:
    queries, keys, values = (each[0].transpose(0, 1) for each in inputs[:3])
    return _attention.get()(queries, keys, values, scaling)[None], None


ALL_ATTENTION_FUNCTIONS["dialog_latent"] = _attend


def check_family(model_type: str) -> None:
    if model_type not in FAMILIES:
        raise UserError(
            f"a language model of type {model_type!r} cannot be used: the types that can are "
            + ", ".join(FAMILIES)
        )


class CausalLm(nn.Module):
    """Takes over `network`, an `AutoModelForCausalLM`, whose own code still runs its layers.

    With a `rank`, all but the lowest `frozen_share` of the layers get adapters of that rank, and
    nothing else learns. With `rank=None` its layers stay torch's own, and every weight learns.
    """

    def __init__(self, network: Any, rank: int | None = 0, frozen_share: float = 0.0) -> None:
        super().__init__()
        check_family(network.config.model_type)
        self.network = network.eval()
        self.dim: int = network.get_output_embeddings().weight.size(1)
        network.config._attn_implementation = "dialog_latent"
        if rank is None:
            network.float()
        else:
            _adapt(network, rank, frozen_share)

    @property
    def device(self) -> torch.device:
        return self.network.device

    @property
    def output_vectors(self) -> Tensor:
        return self.network.get_output_embeddings().weight

    def train(self, mode: bool = True) -> "CausalLm":
        """The network's dropout stays off, as attention here has none."""
        self.training = mode
        return self

    def forward(self, tokens: Tensor, attention: Attention) -> Tensor:
        """The last layer's state after each token."""
        _attention.set(attention)
        vectors = self.network.get_input_embeddings()(tokens).float()
        return self.network.base_model(
            inputs_embeds=vectors[None],
            position_ids=attention.positions[None],
            attention_mask=vectors.new_ones(1, 1, 1, 1),  # So that the library builds none.
            use_cache=False,
        )[0][0]

    def logits(self, states: Tensor) -> Tensor:
        return self.network.get_output_embeddings()(states)

    def read(self, sequences: Sequence[Ids]) -> Tensor:
        """The state after each token of each sequence, end to end."""
        lengths = [len(sequence) for sequence in sequences]
        return self(self.join(sequences), Attention.causal(lengths, self.device))

    def remember(self, contexts: Sequence[Ids], room: int) -> tuple[Cache, Tensor]:
        """The contexts' keys, with `room` for tokens to follow each, and their last states."""
        lengths = [len(context) for context in contexts]
        cache = Cache(lengths, room, self.device)
        states = self(self.join(contexts), cache.read_contexts())
        return cache, states.index_select(0, self.join([np.cumsum(lengths) - 1]))

    @torch.no_grad()
    def log_probabilities(
        self, contexts: Sequence[Ids], continuations: Sequence[Sequence[Ids]]
    ) -> Tensor:
        """Of each token of each continuation of each context, end to end. None may be empty.

        A context is read once. Give a few at a time: attention pads them to the longest.
        """
        room = max(sum(map(len, own)) for own in continuations)
        states = self.follow(*self.remember(contexts, room), continuations)
        return self.score(states, self.join([each for own in continuations for each in own]))

    def follow(self, cache: Cache, last: Tensor, continuations: Sequence[Sequence[Ids]]) -> Tensor:
        """The state before each token of the remembered contexts' continuations."""
        flat = [each for own in continuations for each in own]
        lengths = np.array([len(each) for each in flat])
        index = len(last) + np.arange(lengths.sum()) - np.repeat(np.arange(len(flat)) + 1, lengths)
        index[lengths.cumsum() - lengths] = np.repeat(
            np.arange(len(last)), [len(own) for own in continuations]
        )
        if lengths.max() > 1:
            attention = cache.follow([[len(each) - 1 for each in own] for own in continuations])
            last = torch.cat([last, self(self.join([each[:-1] for each in flat]), attention)])
        return last.index_select(0, self.join([index]))

    def score(self, states: Tensor, targets: Tensor) -> Tensor:
        """Each target's log-probability after its state."""
        chunks = zip(states.split(_LOGITS_AT_ONCE), targets.split(_LOGITS_AT_ONCE), strict=True)
        losses = [
            nn.functional.cross_entropy(self.logits(own).float(), wanted, reduction="none")
            for own, wanted in chunks
        ]
        return -torch.cat(losses)

    def join(self, sequences: Sequence[Ids]) -> Tensor:
        return torch.as_tensor(np.concatenate(sequences).astype(np.int64), device=self.device)


def _adapt(network: Any, rank: int, frozen_share: float) -> None:
    """Swaps the linear layers for `AdaptedLinear`, and makes the small weights float32."""
    network.requires_grad_(False)
    head, words = network.get_output_embeddings(), network.get_input_embeddings()
    layers = {
        name: module
        for name, module in network.named_modules()
        if isinstance(module, nn.Linear | Conv1D)
    }
    for module in network.modules():
        if module is not words and not isinstance(module, nn.Linear | Conv1D):
            for parameter in module.parameters(recurse=False):
                parameter.data = parameter.data.float()
    shared, first_adapted = SharedInput(), round(frozen_share * (len(layers) - 1))
    for number, (name, layer) in enumerate(layers.items()):
        weight = layer.weight.t() if isinstance(layer, Conv1D) else layer.weight
        own_rank = rank if number >= first_adapted and layer is not head else 0
        network.set_submodule(
            name, AdaptedLinear(weight, layer.bias, own_rank, shared, exact_gradient=layer is head)
        )
