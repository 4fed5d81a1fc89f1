"""Two of AllenNLP's functions that have no extension point, replaced for its own commands too."""

from pathlib import Path
from typing import Any

import _jsonnet
import allennlp.commands.train
import allennlp.common.params
from allennlp.models.archival import archive_model

from dialog_latent.archives.assets import Assets
from dialog_latent.archives.writing import write_archive
from dialog_latent.settings import config_folder


def _archive_model(serialization_dir: Any, weights: str = "best.th", **kwargs: Any) -> str:
    if Assets(serialization_dir).exist():
        return str(write_archive(serialization_dir, weights))
    return archive_model(serialization_dir, weights, **kwargs)


def _evaluate_file(filename: str, ext_vars: dict[str, str]) -> str:
    """A config anywhere can import 'vae.jsonnet' or 'training_config/vae.jsonnet'."""
    text = Path(filename).read_text(encoding="utf-8-sig")
    folders = [str(config_folder()), str(config_folder().parent)]
    return _jsonnet.evaluate_snippet(str(filename), text, ext_vars=ext_vars, jpathdir=folders)


allennlp.commands.train.archive_model = _archive_model  # type: ignore[assignment]
allennlp.common.params.evaluate_file = _evaluate_file
