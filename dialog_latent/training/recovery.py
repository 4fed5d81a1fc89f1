"""The config with which a run carries on."""

import re
from pathlib import Path

from dialog_latent.errors import UserError
from dialog_latent.files import read_json
from dialog_latent.settings import packaged_configs
from dialog_latent.training.configs import Config, flattened, is_stage_two, overridden, read_config

_DEVICE = "trainer.cuda_device"
_LOCATIONS = (
    *("train_data_path", "validation_data_path", "test_data_path"),
    *("vocabulary.directory", "trainer.start_from", _DEVICE),
)
"""These may change. The run itself checks that its data and its stage 1 are still the same."""
_TOKENIZERS = [f"{each}dataset_reader.tokenization.pretrained_file" for each in ("", "validation_")]


def resumed(config: Config, folder: Path, variables: dict[str, str] | None = None) -> Config:
    """The run's own config, with `config`'s locations. Any other difference is refused.

    `variables` are those that `config` was read with.
    """
    if not (folder / "config.json").is_file():
        raise UserError(f"{folder} holds no run to recover")
    saved = read_json(folder / "config.json")
    old, new = flattened(saved), flattened(config)
    locations = set(_LOCATIONS)
    if is_stage_two(config):
        locations |= {"model.pretrained_file", *_TOKENIZERS}
    elif "trainer.start_from" in new:
        locations |= {*_TOKENIZERS}
    changed = {key for key in {*old, *new} - locations if old.get(key) != new.get(key)}
    if "trainer.type" in changed and "trainer.type" not in old and "model.type" not in changed:
        changed &= _users_keys(config, variables)  # The packaged configs changed since format 1.
    if changed:
        first, more = min(changed), f" (and {len(changed) - 1} more)" * (len(changed) > 1)
        raise UserError(
            f"{folder} was started with {first} = {old.get(first)!r}, and that is now "
            f"{new.get(first)!r}{more}: change it back, or choose a new folder"
        )
    saved["trainer"].pop("cuda_device", None)
    return overridden(saved, {key: new[key] for key in locations & new.keys() & {*old, _DEVICE}})


def present_name(name: str, folder: Path) -> str:
    """The packaged config that a format 1 run in `folder` knew by this name."""
    saved = folder / "config.json"
    if saved.is_file() and "type" not in read_json(saved)["trainer"]:
        return re.sub(r"^(training_config/)?pretrained/", "gpt2/", name)
    return name


def _users_keys(config: Config, variables: dict[str, str] | None) -> set[str]:
    """The keys whose values come from no packaged config of this type of model."""
    own = flattened(config)
    packaged = [flattened(read_config(path, variables)) for path in packaged_configs().values()]
    alike = [each for each in packaged if each["model.type"] == own["model.type"]] or packaged
    chosen = {key for key, value in own.items() if all(value != each.get(key) for each in alike)}
    return chosen - {"trainer.callbacks"}
