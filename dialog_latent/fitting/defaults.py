"""What `fit` chooses when it is not told."""

from collections.abc import Sequence

from dialog_latent.corpora.dialog import Dialog, utterances
from dialog_latent.errors import UserError
from dialog_latent.fitting.options import SIZES
from dialog_latent.scoring.language import ENGLISH, detect_language
from dialog_latent.scoring.metric import Unavailable
from dialog_latent.scoring.pretrained import from_hub_or_folder

_PRETRAINED, _FROM_SCRATCH = ["pretrained/vae", "pretrained/cgan"], ["vae", "cgan"]
FIRST_STAGE_SHARE = 0.7
"""Of `--minutes`, unless the config has a `trainer.time_share`."""


def default_configs(
    variables: dict[str, str], dialogs: Sequence[Dialog], is_sized: bool
) -> list[str]:
    """The pretrained model for English, but not for the sample or if a size was asked for.

    A run that is resumed keeps the configs that it was started with.
    """
    if variables["DIALOG_BASE"]:
        return _PRETRAINED
    if (
        is_sized
        or variables["DIALOG_CORPUS"] == "sample"
        or detect_language(utterances(dialogs)) != ENGLISH
    ):
        return _FROM_SCRATCH
    from transformers import AutoConfig

    from dialog_latent.training.configs import read_config

    base = read_config(_PRETRAINED[0], variables)["model"]["pretrained_file"]
    other_way = f"--configs {' '.join(_FROM_SCRATCH)} trains from scratch, with no download"
    try:
        from_hub_or_folder(AutoConfig, base)
    except Unavailable as error:
        raise UserError(f"{error}. {other_way}") from error
    print(f"The dialogs are English, so the model starts from {base}. {other_way}.", flush=True)
    return _PRETRAINED


def default_size(dialogs: Sequence[Dialog]) -> str:
    count = sum(1 for _ in utterances(dialogs))
    return [size for size, fewest in SIZES.items() if count >= fewest][-1]
