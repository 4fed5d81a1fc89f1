"""The config with which a run carries on."""

from collections.abc import Collection
from pathlib import Path

from dialog_latent.errors import UserError
from dialog_latent.files import read_json
from dialog_latent.settings import config_folder, find_config
from dialog_latent.training.configs import Config, flattened, is_stage_two, overridden

_DEVICE = "trainer.cuda_device"
_LOCATIONS = (
    *("train_data_path", "validation_data_path", "test_data_path"),
    *("vocabulary.directory", "trainer.start_from", _DEVICE),
)
"""These may change. The run itself checks that its data and its stage 1 are still the same."""
_TOKENIZERS = [f"{each}dataset_reader.tokenization.pretrained_file" for each in ("", "validation_")]
_CHANGED_SINCE_FORMAT_1 = {
    "trainer.callbacks",
    "dataset_reader.type",
    "validation_dataset_reader.type",
}


def users_keys(name: str, overrides: Config) -> Collection[str] | None:
    """The keys that are the user's own choice. None means all, for a config of the user's."""
    is_packaged = find_config(name).resolve().is_relative_to(config_folder().resolve())
    return ["model.type", *overrides] if is_packaged else None


def resumed(config: Config, folder: Path, chosen: Collection[str] | None = None) -> Config:
    """The run's own config, with `config`'s locations. Any other difference is refused.

    The packaged configs have changed since format 1, so such a run is held only to the keys
    that both have, and of those to the `chosen` ones.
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
    keys = (old.keys() | new.keys()) - locations
    if "trainer.type" in new.keys() - old.keys():
        keys &= (old.keys() & new.keys()) - _CHANGED_SINCE_FORMAT_1
        if chosen is not None:
            keys = {key for key in keys if any(f"{key}.".startswith(f"{c}.") for c in chosen)}
    if changed := sorted(key for key in keys if old.get(key) != new.get(key)):
        first, more = changed[0], f" (and {len(changed) - 1} more)" * (len(changed) > 1)
        raise UserError(
            f"{folder} was started with {first} = {old.get(first)!r}, and that is now "
            f"{new.get(first)!r}{more}: change it back, or choose a new folder"
        )
    saved["trainer"].pop("cuda_device", None)
    present = {key: new[key] for key in locations if key in new and key in {*old, _DEVICE}}
    return overridden(saved, present)
