"""The judge: a logistic function of its features, kept in a folder."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from scipy.special import expit

from dialog_latent.errors import UserError
from dialog_latent.files import atomic, read_json, write_json
from dialog_latent.scoring.coherence.association import BUCKETS, RANK, Association
from dialog_latent.scoring.coherence.features import Features
from dialog_latent.scoring.coherence.spelling import words
from dialog_latent.scoring.pretrained import short_name

DEFAULT_FOLDER = Path(__file__).parent
SETTINGS_FILE = "judge.json"
ASSOCIATION_FILE = "association.npz"
FORMAT = 1


@dataclass
class Judge:
    features: Features
    weights: dict[str, float]
    bias: float
    language: str
    """The ISO 639 code of the dialogs that it was fitted on."""

    def __call__(self, contexts: Sequence[Sequence[str]], replies: Sequence[str]) -> np.ndarray:
        """From 0 to 1 for each reply. One without a word scores 0."""
        scores = np.zeros(len(replies))
        if worded := [index for index, reply in enumerate(replies) if words(reply)]:
            table = self.features([contexts[i] for i in worded], [replies[i] for i in worded])
            weights = [self.weights[name] for name in self.features.names]
            scores[worded] = expit(table @ weights + self.bias)
        return scores

    @property
    def signature(self) -> str:
        digest = hashlib.sha256(json.dumps([self.weights, self.bias], sort_keys=True).encode())
        models = map(short_name, (self.features.language_model, self.features.encoder))
        return "+".join([*models, digest.hexdigest()[:8]])

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if self.features.association is not None:
            with atomic(folder / ASSOCIATION_FILE) as partial:
                np.savez_compressed(partial, **self.features.association._asdict())
        settings = {
            "format": FORMAT,
            "language": self.language,
            "language_model": self.features.language_model,
            "encoder": self.features.encoder,
            "weights": self.weights,
            "bias": self.bias,
        }
        write_json(folder / SETTINGS_FILE, settings)


def load_judge(folder: str | Path | None = None, cuda_device: int | None = None) -> Judge:
    """The judge that `dialog-latent judge` wrote, or the default one. It loads no model yet."""
    path = Path(folder or DEFAULT_FOLDER).expanduser() / SETTINGS_FILE
    if not path.is_file():
        raise UserError(f"{folder}: not a folder that `dialog-latent judge` wrote")
    settings = read_json(path)
    try:
        if settings["format"] != FORMAT:
            raise UserError(f"{path}: written by another version of dialog-latent")
        weights = {name: float(weight) for name, weight in settings["weights"].items()}
        association = _read_association(path.parent) if "association" in weights else None
        models = str(settings["language_model"]), str(settings["encoder"])
        features = Features(*models, association, cuda_device)
        judge = Judge(features, weights, float(settings["bias"]), str(settings["language"]))
    except UserError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise UserError(f"{path}: damaged ({error!r}); fit the judge again") from error
    if set(weights) != set(features.names) or not np.isfinite(sum(weights.values(), judge.bias)):
        raise UserError(f"{path}: needs a finite weight for each of {', '.join(features.names)}")
    return judge


def _read_association(folder: Path) -> Association:
    path = folder / ASSOCIATION_FILE
    try:
        with np.load(path) as arrays:
            return Association(
                *(arrays[name].reshape(BUCKETS, RANK) for name in Association._fields)
            )
    except (OSError, EOFError, KeyError, ValueError, BadZipFile) as error:
        raise UserError(f"{path}: missing or damaged; fit the judge again") from error
