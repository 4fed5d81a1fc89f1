"""Keeps an archive's configs from running code, or reaching anything outside the archive.

AllenNLP evaluates config.json as Jsonnet, which can import files, so it is rewritten as plain JSON.
"""

import json
import logging
from pathlib import Path
from typing import Any

from allennlp.data import DataLoader, DatasetReader
from allennlp.evaluation import Evaluator
from allennlp.models import Model

from dialog_latent.archives.arguments import check_component
from dialog_latent.archives.unpacking import config_files
from dialog_latent.dataset_readers.dialog_reader import DialogReader
from dialog_latent.errors import UserError
from dialog_latent.files import read_json
from dialog_latent.models.dialog_model import DialogModel

logger = logging.getLogger(__name__)

_BUILT_SECTIONS: dict[str, tuple[type, type]] = {
    "model": (Model, DialogModel),
    "dataset_reader": (DatasetReader, DialogReader),
    "validation_dataset_reader": (DatasetReader, DialogReader),
    "data_loader": (DataLoader, DataLoader),
    "validation_data_loader": (DataLoader, DataLoader),
    "evaluation": (Evaluator, Evaluator),
}
"""Each one's registry, and the class that it must choose."""
_FOR_TRAINING_ONLY = ("pretrained_file", "initializer", "regularizer", "cuda_device")
_SELF_CONTAINED_METRIC_OPTIONS = ("type", "cleaning", "language")
_METRIC_LISTS = ("names", "allennlp_metrics")


def confine_configs(folder: Path) -> None:
    """Rewrites the configs as plain JSON that names nothing outside `folder`, or refuses them."""
    for path in config_files(folder):
        try:
            path.write_text(json.dumps(_confined(read_json(path)), allow_nan=False))
        except UserError as error:
            raise UserError(f"{path}: {error}") from error


def _confined(config: Any) -> dict[str, Any]:
    if not isinstance(config, dict) or not isinstance(config.get("model"), dict):
        raise UserError('there is no "model" object')
    if metrics := config["model"].get("metrics"):
        _drop_outside_metrics(metrics, "model.metrics")
    if vocabulary := config.get("vocabulary"):  # Its other keys say how it was first built.
        config["vocabulary"] = {k: v for k, v in vocabulary.items() if k.endswith("_token")}
    for section, (registry, required) in _BUILT_SECTIONS.items():
        if config.get(section) is not None:
            config[section] = _without_training_keys(config[section])
            chosen = check_component(config[section], registry, section)
            if not issubclass(chosen, required):
                raise UserError(f"{section} is a {chosen.__name__}, not a {required.__name__}")
    return config


def _drop_outside_metrics(options: dict[str, Any], place: str) -> None:
    """A model that was trained with these options must still open."""
    for key, value in list(options.items()):
        if key in _METRIC_LISTS and isinstance(value, list):
            for each in value:
                if isinstance(each, dict):
                    _drop_outside_metrics(each, f"{place}.{key}")
        elif isinstance(value, str | list | dict) and key not in _SELF_CONTAINED_METRIC_OPTIONS:
            del options[key]
            logger.warning(
                "Ignoring the archive's %r, which may name a file or model outside it. To score "
                "with it, give it to `evaluate --overrides`.",
                f"{place}.{key}",
            )


def _without_training_keys(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_training_keys, value))
    if isinstance(value, dict):
        kept = value.keys() - _FOR_TRAINING_ONLY
        return {key: _without_training_keys(each) for key, each in value.items() if key in kept}
    return value
