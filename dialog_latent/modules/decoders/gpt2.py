"""Starts a decoder from a pretrained GPT-2, with our words in place of its word pieces.

So the topic model, the ranker and the metrics see the same words as with any other stage 1, and an
archive needs no tokenizer.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from dialog_latent.errors import UserError
from dialog_latent.modules.decoders.dialog_decoder import DialogDecoder, Turns
from dialog_latent.modules.decoders.transformer import Transformer
from dialog_latent.scoring.pretrained import CausalLanguageModel, Unavailable
from dialog_latent.text.tokenization import Words

_PARTS = {
    "attention_norm": "ln_1",
    "qkv_proj": "attn.c_attn",
    "out_proj": "attn.c_proj",
    "feedforward_norm": "ln_2",
    "up_proj": "mlp.c_fc",
    "down_proj": "mlp.c_proj",
}


@torch.no_grad()
def load_gpt2(decoder: DialogDecoder, name: str, spellings: Sequence[Counter[str]]) -> None:
    """`spellings` counts the ways in which each word of the vocabulary is written."""
    try:
        source = CausalLanguageModel(name)
    except Unavailable as error:
        raise UserError(str(error)) from error
    ours = decoder.transformer
    _check_sizes(name, source.model.config, ours)
    theirs = source.model.transformer.to(ours.words.device)
    ours.positions.copy_(theirs.wpe.weight[: ours.POSITIONS])
    ours.norm.load_state_dict(theirs.ln_f.state_dict())
    for layer, block in zip([*ours.lower, *ours.upper], theirs.h, strict=True):
        for our_name, their_name in _PARTS.items():
            part = block.get_submodule(their_name)
            layer.get_submodule(our_name).load_state_dict(
                {"weight": part.weight.t(), "bias": part.bias}
            )

    # A word is read as the mean of its pieces, and predicted by the first.
    pieces, head = theirs.wte.weight, decoder.softmax.head
    ours.words.zero_(), head.weight.zero_(), head.bias.zero_()
    special = {Words.end: Counter(["\n"]), Words.unknown: Counter(["something"])}
    for word, written in enumerate(spellings):
        written = special.get(word, written)
        for spelling, count in written.items():
            spaced = f" {spelling}" if spelling[0].isalnum() else spelling
            vectors = pieces[source.tokenizer.encode(spaced)] * count / written.total()
            ours.words[word] += vectors.mean(0)
            head.weight[word] += vectors[0]


def _check_sizes(name: str, config: Any, ours: Transformer) -> None:
    if config.model_type != "gpt2" or config.n_positions < ours.POSITIONS:
        raise UserError(f"{name} is not a GPT-2 model with {ours.POSITIONS} positions or more")
    sizes = {"dim": config.n_embd, "heads": config.n_head, "layers": config.n_layer}
    if list(sizes.values()) != [ours.dim, ours.heads, len(ours.lower) + len(ours.upper)]:
        raise UserError(f"{name} needs these sizes in model.decoder: {sizes}")


@torch.no_grad()
def calibrate(decoder: DialogDecoder, sample: Turns, counts: np.ndarray) -> None:
    """Rescales the output layer, and makes each word about as likely as it is frequent.

    A few of GPT-2's last features are a hundred times the rest, which neither bfloat16 nor int8
    can carry. Standardising them, and folding that into the output layer, changes no probability.
    """
    norm, head = decoder.transformer.norm, decoder.softmax.head
    codes = head.weight.new_zeros(len(sample.sentences), decoder.latent_dim)
    states = decoder.states(codes, sample)
    mean, deviation = states.mean(0), states.std(0).clamp(min=1e-6)
    head.weight.sub_(head.weight.mean(0))
    head.bias.add_(head.weight @ mean)
    head.weight.mul_(deviation)
    norm.weight.div_(deviation)
    norm.bias.sub_(mean).div_(deviation)

    logits = torch.addmm(head.bias, (states - mean) / deviation, head.weight.t())
    frequencies = head.bias.new_tensor((counts + 0.5) / counts.sum())
    head.bias.add_(frequencies.log() - logits.log_softmax(1).logsumexp(0))
    head.bias.sub_(head.bias.mean())
