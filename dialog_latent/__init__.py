"""Diverse, relevant dialog replies from a sentence VAE and a latent conditional GAN.

Importing this package is instant: AllenNLP is imported only once a model is needed.
"""

from pathlib import Path
from typing import Any

from dialog_latent.errors import UserError
from dialog_latent.installation import load_plugin
from dialog_latent.version import __version__

__all__ = ["UserError", "__version__", "load"]


def load(archive: str | Path, cuda_device: int | None = None) -> Any:
    """The archive's predictor, on a GPU if there is one (`cuda_device=-1` keeps it on the CPU).

    A reply model's has `reply(context)`. A VAE's has `reconstruct`, `sample` and `interpolate`.
    """
    load_plugin()
    from allennlp.predictors import Predictor

    from dialog_latent.archives.opening import open_archive
    from dialog_latent.hardware import default_cuda_device

    device = default_cuda_device() if cuda_device is None else cuda_device
    return Predictor.from_archive(open_archive(archive, device))
