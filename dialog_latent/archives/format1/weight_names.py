"""The names that weights have in format 1 archives and checkpoints."""

import re
from typing import Any

from torch import Tensor, nn

_RENAMED = {
    r"^encoder\.lstm\.": "encoder.sentence_encoder.",
    r"\.softmax\.narrow\.": ".softmax.projections.",
    r"(?<=\d)\.project\.": ".qkv_proj.",
    r"(?<=\d)\.merge\.": ".out_proj.",
    r"(?<=\d)\.widen\.": ".up_proj.",
    r"(?<=\d)\.narrow\.": ".down_proj.",
    r"^context_encoder\.": "conditions.0.",
}


def rename_weights(model: nn.Module, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """A hook that runs before `load_state_dict`, so that it serves every way of loading weights."""
    for key in state.keys() - model.state_dict(prefix=prefix).keys():
        name = key.removeprefix(prefix)
        for old, new in _RENAMED.items():
            name = re.sub(old, new, name)
        state[prefix + name] = state.pop(key)
