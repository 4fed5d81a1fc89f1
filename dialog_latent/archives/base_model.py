"""The pretrained language model under a run, and the description of it that its archive keeps."""

from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from transformers.modeling_utils import no_init_weights

from dialog_latent.archives.assets import Assets
from dialog_latent.errors import UserError
from dialog_latent.files import read_json, write_json
from dialog_latent.kernels.causal_lm import check_family
from dialog_latent.scoring.metric import Unavailable
from dialog_latent.scoring.pretrained import from_hub_or_folder

_NOT_KEPT = ("_name_or_path", "auto_map", "quantization_config", "custom_pipelines")
"""They name this machine's folders, or code to load."""


def base_network(source: str | None, assets: Assets) -> Any:
    """The `AutoModelForCausalLM` of this hub name or folder, in its published precision.

    Without `source` it is built from the assets, empty, to take saved weights.
    """
    file = assets.folder / "base.json"
    if source is not None:
        network = _published(source, assets)
        write_json(file, _kept(network.config.to_dict()))
        return network
    if not file.exists():
        raise UserError("model.pretrained_file must name a causal language model")
    settings = _kept(read_json(file))
    check_family(settings["model_type"])
    config = AutoConfig.for_model(**settings)
    with no_init_weights():
        network = AutoModelForCausalLM.from_config(
            config, torch_dtype=config.torch_dtype or torch.float32, trust_remote_code=False
        )
    network.tie_weights()
    return network


def _published(source: str, assets: Assets) -> Any:
    try:
        check_family(from_hub_or_folder(AutoConfig, source, trust_remote_code=False).model_type)
        tokenizer = from_hub_or_folder(AutoTokenizer, source, trust_remote_code=False)
        network = from_hub_or_folder(
            AutoModelForCausalLM, source, torch_dtype="auto", trust_remote_code=False
        )
    except Unavailable as error:
        raise UserError(str(error)) from error
    ours = getattr(assets.tokenization(), "tokenizer", None)
    if ours is None or ours.get_vocab() != tokenizer.get_vocab():
        raise UserError(
            f"the reader does not use the tokenizer of {source}: choose a language model with "
            "--base or DIALOG_BASE, which set both"
        )
    network.config.torch_dtype = network.dtype
    return network


def _kept(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if key not in _NOT_KEPT}
