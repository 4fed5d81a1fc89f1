"""Keeps an archive's configs from running code, or reaching anything outside the archive.

AllenNLP evaluates config.json as Jsonnet, which can import files, and takes a string with a dot
for a class to import wherever it expects a component.
"""

import json
import logging
import re
from pathlib import Path
from typing import Any

from allennlp.common import Registrable
from allennlp.data import DatasetReader
from allennlp.models import Model

from dialog_latent.dataset_readers.dialog_reader import DialogReader
from dialog_latent.errors import UserError
from dialog_latent.files import read_json
from dialog_latent.models.dialog_model import DialogModel

logger = logging.getLogger(__name__)

_COMPONENTS: dict[str, tuple[type[Registrable], type]] = {
    "model": (Model, DialogModel),
    "dataset_reader": (DatasetReader, DialogReader),
    "validation_dataset_reader": (DatasetReader, DialogReader),
}
_BUILT_SECTIONS = (*_COMPONENTS, "data_loader", "validation_data_loader", "evaluation")
_FOR_TRAINING_ONLY = ("pretrained_file", "initializer", "regularizer")
_SELF_CONTAINED_METRIC_OPTIONS = ("cleaning", "names", "bleu_order", "bleu_end_token")
_WORD = re.compile(r"[\w+-]*")
_OUTWARD_KEY = re.compile(
    r"(.*_)?(file|path|dir|directory|folder|archive|url|kwargs)s?|.*_name|vocab|reader"
)


def confine_configs(folder: Path) -> None:
    """Rewrites the configs as plain JSON that names nothing outside `folder`, or refuses them."""
    for path in filter(Path.is_file, (folder / "config.json", folder / "assets/stage_one.json")):
        try:
            path.write_text(json.dumps(_confined(read_json(path)), allow_nan=False))
        except json.JSONDecodeError as error:
            raise UserError(f"{path}, line {error.lineno}: not plain JSON ({error.msg})") from error
        except UserError as error:
            raise UserError(f"{path}: {error}") from error


def _confined(config: Any) -> dict[str, Any]:
    if not isinstance(config, dict) or not isinstance(config.get("model"), dict):
        raise UserError('there is no "model" object')
    if metrics := config["model"].get("metrics"):
        _drop_outside_metrics(metrics)
    if vocabulary := config.get("vocabulary"):  # Its other keys say how it was first built.
        config["vocabulary"] = {k: v for k, v in vocabulary.items() if k.endswith("_token")}
    for section in filter(config.get, _BUILT_SECTIONS):
        config[section] = _inert(config[section], section)
    for section in filter(config.get, _COMPONENTS):
        _check_component(section, config[section].get("type"))
    return config


def _drop_outside_metrics(metrics: dict[str, Any]) -> None:
    """A model that was trained with these options must still open."""
    for key, value in list(metrics.items()):
        if key not in _SELF_CONTAINED_METRIC_OPTIONS and value is not None:
            del metrics[key]
            logger.warning(
                "Ignoring the archive's %r, which names a file or model outside it. To score with "
                "it, give it to `evaluate --overrides`.",
                f"model.metrics.{key}",
            )


def _inert(value: Any, place: str) -> Any:
    """The value without its training-only keys. All its strings must be single words."""
    if isinstance(value, list):
        return [_inert(each, place) for each in value]
    if isinstance(value, dict):
        kept = {key: each for key, each in value.items() if key not in _FOR_TRAINING_ONLY}
        for key, each in kept.items():
            if _OUTWARD_KEY.fullmatch(key) and isinstance(each, str | list | dict):
                raise UserError(f"{place}.{key} names something outside the archive")
        return {key: _inert(each, f"{place}.{key}") for key, each in kept.items()}
    if isinstance(value, str) and not _WORD.fullmatch(value):
        raise UserError(f"{place} is {value!r:.80}, which could name code or a file outside it")
    return value


def _check_component(section: str, name: Any) -> None:
    registry, base = _COMPONENTS[section]
    if name not in registry.list_available():
        raise UserError(
            f"{section}.type {name!r} is unknown: upgrade dialog_latent, or import the package "
            "that registers it"
        )
    if not issubclass(registry.resolve_class_name(name)[0], base):
        raise UserError(f"{section}.type {name!r} is not a {base.__name__}")
