"""What `fit` chooses when it is not told."""

from collections.abc import Sequence

from dialog_latent.corpora.dialog import Dialog, utterances
from dialog_latent.fitting.options import SIZES

FIRST_STAGE_SHARE = 0.7
"""Of `--minutes`, unless the config has a `trainer.time_share`."""


def default_configs(corpus: str, dialogs: Sequence[Dialog], base: str) -> list[str]:
    """For these training dialogs of the corpus of this name. `base` is empty unless it was given.

    A run that is resumed keeps the configs that it was started with.
    """
    return ["pretrained/vae", "pretrained/cgan"] if base else ["vae", "cgan"]


def default_size(dialogs: Sequence[Dialog]) -> str:
    count = sum(1 for _ in utterances(dialogs))
    return [size for size, fewest in SIZES.items() if count >= fewest][-1]
