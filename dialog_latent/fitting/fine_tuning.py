"""The configs that carry on from a finished model."""

from itertools import product
from pathlib import Path
from typing import Any

from allennlp.data import Vocabulary

from dialog_latent.archives.assets import Assets
from dialog_latent.archives.opening import unpacked
from dialog_latent.errors import UserError
from dialog_latent.files import read_json, sha256
from dialog_latent.settings import packaged_configs
from dialog_latent.training.configs import Config, overridden, read_config

_OLD_VOCABULARY = "old_vocabulary"
_OF_THE_OLD_RUN = ("manifest.json", "seen.npz", "ngrams.npz", "stage_one.json")
_ABOUT_THE_DATA = (
    "type",
    "columns",
    "encoding",
    "reply_as",
    "held_out",
    "max_instances",
    "placeholders",
)


class OldModel:
    """An archive says what the model is. How to train it comes from a config of the same type,
    since nobody has checked the archive's own `trainer`, and it has none for its stage 1.
    """

    def __init__(self, archive: str | Path) -> None:
        self._path = Path(archive).expanduser().absolute()
        with unpacked(self._path) as folder:
            self._config = read_json(folder / "config.json")
            self._vocabulary = Vocabulary.from_files(folder / "vocabulary")
            self._has_placeholders = Assets(folder).manifest().placeholders
            first = folder / "assets" / "stage_one.json"
            self._models = [read_json(first)["model"]] if first.exists() else []
            self._models.append(self._config["model"])
            self._assets = {
                path.relative_to(folder): path.read_bytes()
                for path in (folder / "assets").rglob("*")
                if path.is_file() and path.name not in _OF_THE_OLD_RUN
            }
            self.digest = sha256(folder / "weights.th")

    def config_names(self, variables: dict[str, str]) -> list[str]:
        """A packaged config for each stage, both from one folder if they can be."""
        packaged = {name: read_config(path, variables) for name, path in packaged_configs().items()}
        choices = []
        for model in self._models:
            choices.append([name for name, config in packaged.items() if _trains(config, model)])
            if not choices[-1]:
                raise UserError(
                    f"no packaged config trains a {model['type']}: give its own with --configs"
                )
        return list(min(product(*choices), key=lambda names: len({Path(n).parent for n in names})))

    def configs(self, names: list[str], variables: dict[str, str], folder: Path) -> list[Config]:
        """`folder` is the first stage's."""
        if len(names) != len(self._models):
            raise UserError(f"{self._path} has {len(self._models)} stages; --configs needs as many")
        configs: list[Config] = []
        for name, model in zip(names, self._models, strict=True):
            config = read_config(name, variables)
            if config["model"].get("type") != model["type"]:
                raise UserError(f"{name} does not train a {model['type']}, as {self._path} needs")
            changes = {"model": model, "trainer.start_from": str(self._path)}
            changes |= self._reading(config, is_last=model is self._models[-1])
            if not configs:
                vocabulary = {
                    "type": "extend",
                    "directory": str(folder.absolute() / _OLD_VOCABULARY),
                }
                changes["vocabulary"] = (config.get("vocabulary") or {}) | vocabulary
            if "optimizer" in config["trainer"]:  # Small sizes' rates would undo what was learnt.
                gentlest = read_config(name, variables | {"DIALOG_SIZE": "large"})
                changes["trainer.optimizer"] = gentlest["trainer"]["optimizer"]
            configs.append(overridden(config, changes))
        return configs

    def prepare(self, folder: Path) -> None:
        """Gives the first stage's folder what the model is built from. A second inherits it."""
        self._vocabulary.save_to_files(str(folder / _OLD_VOCABULARY))
        for name, content in self._assets.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)

    def _reading(self, config: Config, is_last: bool) -> Config:
        """The new dialogs must become the same tokens and batches as the old ones did."""
        own = _ABOUT_THE_DATA if is_last else (*_ABOUT_THE_DATA, "unit", "max_turns")
        reader = {"cleaning": "readable", "tokenization": {}} | self._config["dataset_reader"]
        if reader["tokenization"]:
            reader["tokenization"] = reader["tokenization"] | {"pretrained_file": str(self._path)}
        reader = {key: value for key, value in reader.items() if key not in own}
        if self._has_placeholders:  # It may write them whatever the new corpus is.
            reader["placeholders"] = True
        changes: dict[str, Any] = {
            f"{section}.{key}": value
            for section in ("dataset_reader", "validation_dataset_reader")
            for key, value in reader.items()
            if section in config
        }
        if is_last:
            changes["data_loader.players"] = self._config["data_loader"].get("players")
        return changes


def _trains(config: Config, model: Config) -> bool:
    return config["model"]["type"] == model["type"] and "distributed" not in config
