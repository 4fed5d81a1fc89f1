"""The environment variables that the configs read, and where the configs are."""

import os
from pathlib import Path

from dialog_latent.errors import UserError

DEFAULTS = {
    "DIALOG_CORPUS": "",  # custom if DIALOG_DATA is set, else sample
    "DIALOG_DATA": "",  # the bundled sample, or a cached download
    "DIALOG_COLUMNS": "",  # found by their names
    "DIALOG_ENCODING": "",  # UTF-8
    "DIALOG_REPLY_AS": "",  # every speaker
    "DIALOG_BASE": "",  # the pretrained configs' own language model
    "DIALOG_VAE": "runs/vae/model.tar.gz",
    "DIALOG_SIZE": "",  # small for the sample, else large
}
VAE_IS_DEFAULT = "_DIALOG_VAE_IS_DEFAULT"


def supply_defaults() -> None:
    """Jsonnet has no optional variables, so every one must be set before a config is read."""
    if "DIALOG_VAE" not in os.environ:  # In the environment, for distributed workers to see.
        os.environ[VAE_IS_DEFAULT] = "1"
    for name, default in DEFAULTS.items():
        os.environ.setdefault(name, default)


def config_folder() -> Path:
    """Inside the package when it is installed from a wheel; beside it in a checkout."""
    package = Path(__file__).parent
    packaged = package / "training_config"
    return packaged if packaged.is_dir() else package.parent / "training_config"


def packaged_configs() -> dict[str, Path]:
    """By name, with those in no subfolder first."""
    paths = sorted(config_folder().rglob("*.jsonnet"), key=lambda path: (len(path.parts), path))
    return {path.relative_to(config_folder()).with_suffix("").as_posix(): path for path in paths}


def find_config(name: str) -> Path:
    """A file of the user's, or a packaged config such as `paper/vae`."""
    short = name.removeprefix("training_config/").removesuffix(".jsonnet")
    for path in (Path(name), config_folder() / f"{short}.jsonnet"):
        if path.is_file():
            return path
    names = ", ".join(packaged_configs())
    raise UserError(f"{name}: no such config. The packaged ones are {names}")
