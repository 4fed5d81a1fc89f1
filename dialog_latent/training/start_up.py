"""What a model gets before its first step: an earlier model's weights, and its training data."""

from typing import Any

import torch
from allennlp.data import DataLoader, Field
from torch import nn

from dialog_latent.archives.opening import open_archive
from dialog_latent.errors import UserError
from dialog_latent.models.dialog_model import DialogModel


def fields_of(loader: DataLoader) -> list[Field]:
    return [field for instance in loader.iter_instances() for field in instance.values()]


def start_up(model: DialogModel, loader: DataLoader, start_from: str | None) -> None:
    if start_from is not None:
        old: Any = open_archive(start_from).model
        if hasattr(old, "vae") and not hasattr(model, "vae"):
            old = old.vae
        try:
            inherit(model, old)
        except UserError as error:
            raise UserError(f"cannot carry on from {start_from}: {error}") from None
    model.start_training_run(fields_of(loader))


@torch.no_grad()
def inherit(model: DialogModel, old: DialogModel) -> None:
    """Copies the old model's weights, apart from a stage 2's stage 1, which is newer.

    The vocabulary must be the old one with new words at its end, so a table only gains rows.
    Those start as the mean of the old rows, which keeps a new word from being likelier than all
    the known ones. Then each module with a `start_fine_tuning` method is given its old self.
    """
    if type(model) is not type(old):
        raise UserError(f"it is a {type(old).__name__}, and this is a {type(model).__name__}")
    words, known = (each.vocab.get_index_to_token_vocabulary() for each in (model, old))
    if not known.items() <= words.items():
        raise UserError("the vocabulary must begin with its words, in their order")
    tensors = _outside_stage_one(model.state_dict())
    for name, source in _outside_stage_one(old.state_dict()).items():
        if name not in tensors:
            raise UserError(f"this model has no {name}")
        target = tensors[name]
        if target.shape == source.shape:
            target.copy_(source)
        elif target.shape[1:] == source.shape[1:] and len(target) > len(source):
            target[: len(source)] = source
            target[len(source) :] = source.float().mean(0)
        else:
            raise UserError(f"its {name} is {list(source.shape)}, not {list(target.shape)}")
    old_modules: dict[str, nn.Module] = dict(old.named_modules())
    for name, module in _outside_stage_one(dict(model.named_modules())).items():
        if hasattr(module, "start_fine_tuning") and name in old_modules:
            module.start_fine_tuning(old_modules[name])


def _outside_stage_one(named: dict[str, Any]) -> dict[str, Any]:
    return {name: each for name, each in named.items() if name.split(".")[0] != "vae"}
