"""The environment variables that the configs read, and where the configs are."""

import os
from pathlib import Path

DEFAULTS = {
    "DIALOG_CORPUS": "",  # custom if DIALOG_DATA is set, else sample
    "DIALOG_DATA": "",  # the bundled sample, or a cached download
    "DIALOG_VAE": "runs/vae/model.tar.gz",
    "DIALOG_SIZE": "",  # small for the sample, else large
}


def supply_defaults() -> None:
    """Jsonnet has no optional variables, so every one must be set before a config is read."""
    for name, default in DEFAULTS.items():
        os.environ.setdefault(name, default)


def config_folder() -> Path:
    """Inside the package when it is installed from a wheel; beside it in a checkout."""
    package = Path(__file__).parent
    packaged = package / "training_config"
    return packaged if packaged.is_dir() else package.parent / "training_config"
