"""Everything that `fit` can work out and check before it writes a file."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from dialog_latent.errors import UserError
from dialog_latent.files import read_json
from dialog_latent.fitting.data import Data
from dialog_latent.fitting.defaults import FIRST_STAGE_SHARE, default_configs
from dialog_latent.fitting.fine_tuning import OldModel
from dialog_latent.fitting.options import FitOptions
from dialog_latent.fitting.overrides import share_out
from dialog_latent.hardware import resolve_cuda_device
from dialog_latent.models.stage_one.vae import Vae
from dialog_latent.training import pipeline
from dialog_latent.training.configs import (
    Config,
    flattened,
    is_stage_two,
    model_class,
    overridden,
    read_config,
    read_overrides,
)
from dialog_latent.training.recovery import present_name, resumed
from dialog_latent.training.run_folder import entries

RECORD, ARCHIVE = "fit.json", "model.tar.gz"


class Stage(NamedTuple):
    folder: Path
    config: Config


class Plan:
    """Raises a UserError for bad data, options or configs, or a folder that holds anything else."""

    def __init__(self, options: FitOptions, data: Data | None = None) -> None:
        self.options, self.folder = options, options.folder
        self.data = data or Data.of(options)
        self.cuda_device = resolve_cuda_device(options.cuda_device)
        self.old_model = OldModel(options.from_archive) if options.from_archive else None
        self._variables = self.data.variables
        names = options.config_names or self._default_names()
        self.names = [present_name(name, self.folder / "stage1") for name in names]
        if len(self.names) == 2:
            first = self.folder.resolve() / "stage1" / ARCHIVE
            self._variables = self._variables | {"DIALOG_VAE": str(first)}
        self.record: dict[str, Any] = {
            "data": self.data.digests(),
            "size": self._variables["DIALOG_SIZE"],
            "minutes": options.minutes,
            "model to start from": self.old_model and self.old_model.digest,
            "configs": self.names,
        }
        self.stages = self._stages()
        self.check_folder()

    def check_folder(self) -> None:
        """It must be new, empty, or an earlier start of this plan. A stage may change until it has
        its first checkpoint.
        """
        folder = self.folder
        if not (folder / RECORD).exists():
            if not all(entry.match(f".partial-*-{RECORD}") for entry in entries(folder)):
                raise UserError(f"{folder} holds other files: choose a new folder with -s")
            return
        if not self._has_begun():
            return
        recorded = read_json(folder / RECORD)
        changed = [key for key, value in self.record.items() if recorded.get(key) != value]
        if len(recorded["configs"]) == len(self.names):  # Their contents are compared below.
            changed = [key for key in changed if key != "configs"]
        if changed:
            raise UserError(
                f"{folder} holds a run with other {' and '.join(changed)}: choose a new folder"
            )
        for stage in self.stages:
            self.config_of(stage)
        if (folder / ARCHIVE).exists():  # Its stages' folders may have been deleted.
            self._resumed(self.stages[-1], folder)

    def config_of(self, stage: Stage, spent_minutes: float = 0.0) -> Config:
        """What the stage trains with, after earlier stages took this long."""
        if pipeline.has_begun(stage.folder):
            return self._resumed(stage, stage.folder)
        total = self.options.minutes
        if total is None or not _takes_steps(stage.config):
            return stage.config
        if stage is self.stages[-1]:  # A first stage that overran still leaves it some time.
            minutes = max(total - spent_minutes, 0.05 * total)
        else:
            minutes = total * _time_share(stage.config)
        return overridden(stage.config, {"trainer.minutes": minutes})

    def _resumed(self, stage: Stage, folder: Path) -> Config:
        config = stage.config
        if self.options.minutes is not None:  # The stage keeps the minutes that it was given.
            given = read_json(folder / "config.json")["trainer"].get("minutes")
            config = overridden(config, {"trainer.minutes": given})
        return resumed(config, folder, self._variables)

    def _has_begun(self) -> bool:
        return pipeline.has_begun(self.folder / "stage1") or (self.folder / ARCHIVE).exists()

    def _default_names(self) -> list[str]:
        if self.old_model is not None:
            return self.old_model.config_names(self._variables)
        base = self._variables["DIALOG_BASE"]
        if (self.folder / RECORD).exists() and self._has_begun() and not base:
            return read_json(self.folder / RECORD)["configs"]
        is_sized = bool(self.options.size or os.environ.get("DIALOG_SIZE"))
        return default_configs(self._variables, self.data.corpus.splits["train"], is_sized)

    def _stages(self) -> list[Stage]:
        options, count = self.options, len(self.names)
        if self.old_model is None:
            configs = [read_config(name, self._variables) for name in self.names]
        else:
            configs = self.old_model.configs(self.names, self._variables, self.folder / "stage1")
        self._check_configs(configs)
        if len(options.epoch_counts) > count:
            raise UserError(f"--epochs has more numbers than the {count} stages to train")
        stages = []
        for index, changes in enumerate(share_out(read_overrides(options.overrides), configs)):
            config = configs[index]
            if options.seed is not None:
                changes |= dict.fromkeys(
                    ("random_seed", "numpy_seed", "pytorch_seed"), options.seed
                )
            if options.epoch_counts and _takes_steps(config):
                changes["trainer.num_epochs"] = (options.epoch_counts * count)[index]
            if options.cuda_device is not None and _takes_steps(config):
                changes["trainer.cuda_device"] = self.cuda_device
            if index == 1:
                changes["model.pretrained_file"] = self._variables["DIALOG_VAE"]
            title = f"Stage {index + 1} of {count}" if count > 1 else "Training"
            config = pipeline.with_progress_bar(overridden(config, changes), title)
            stages.append(Stage(self.folder / f"stage{index + 1}", config))
        return stages

    def _check_configs(self, configs: list[Config]) -> None:
        names = self.names
        if len(configs) == 2:
            if not issubclass(model_class(configs[0]), Vae) or not is_stage_two(configs[1]):
                raise UserError(
                    f"{names[0]} and {names[1]} are not a stage 1 and then a stage 2, as vae and "
                    "cgan are. A baseline is one config"
                )
            first, second = (each["dataset_reader"].get("cleaning", "readable") for each in configs)
            if first != second:
                raise UserError(
                    f"{names[0]} uses the {first!r} cleaning and {names[1]} the {second!r} one: "
                    "both stages need the same"
                )
        if self.options.base and str(self.options.base) not in flattened(configs[0]).values():
            raise UserError(f"{names[0]} does not read DIALOG_BASE, so --base would be ignored")


def _takes_steps(config: Config) -> bool:
    return config["trainer"].get("type") != "index"


def _time_share(config: Config) -> float:
    share = config["trainer"].get("time_share", FIRST_STAGE_SHARE)
    if not (isinstance(share, float) and 0 < share < 1):
        raise UserError(f"trainer.time_share must be between 0 and 1, not {share!r}")
    return share
