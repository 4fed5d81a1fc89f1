"""Diverse, relevant dialog replies from a sentence VAE and a latent conditional GAN.

Importing this package is instant: AllenNLP is imported only once a model is needed.
"""

from pathlib import Path
from typing import Any

from dialog_latent.errors import UserError
from dialog_latent.installation import load_plugin
from dialog_latent.version import __version__

__all__ = ["UserError", "__version__", "fit", "load"]


def load(archive: str | Path, cuda_device: int | None = None) -> Any:
    """The archive's predictor, on a GPU if there is one (`cuda_device=-1` keeps it on the CPU).

    A reply model's has `reply(context)`. A VAE's has `reconstruct`, `sample` and `interpolate`.
    """
    load_plugin()
    from allennlp.predictors import Predictor

    from dialog_latent.archives.opening import open_archive
    from dialog_latent.hardware import resolve_cuda_device

    return Predictor.from_archive(open_archive(archive, resolve_cuda_device(cuda_device)))


def fit(data: str | Path | None, serialization_dir: str | Path, **options: Any) -> Any:
    """Trains on a corpus, or carries on, as `dialog-latent fit` does, and returns the predictor.

    The keywords are the command's options: `corpus`, `columns`, `encoding`, `reply_as`, `size`,
    `configs`, `base`, `from_archive` (for `--from`), `epochs`, `minutes`, `seed`, `overrides`,
    `cuda_device` and `test_contexts`. With None for `data`, the corpus is public or the sample.
    """
    from dialog_latent.fitting.options import FitOptions
    from dialog_latent.fitting.run import fit_folder

    folder = fit_folder(FitOptions(data=data, serialization_dir=serialization_dir, **options))
    return load(folder, options.get("cuda_device"))
