"""Makes sure that loading the weights will build only tensors."""

import pickle
import warnings
from pathlib import Path

import torch

from dialog_latent.errors import UserError


def check_weights(path: Path) -> None:
    """Reads the table of contents, and none of the numbers."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # torch announces TorchScript before it refuses it.
            state = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    except (RuntimeError, OSError, EOFError, pickle.UnpicklingError) as error:
        # torch's own message would advise loading the file without the check.
        raise UserError("weights.th is damaged, or holds code and not only tensors") from error
    if not isinstance(state, dict) or not all(map(torch.is_tensor, state.values())):
        raise UserError("weights.th is not a table of tensors")
