"""Reading and comparing configs, with a line for each mistake."""

import copy
import json
import os
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.params import parse_overrides, with_overrides
from allennlp.models import Model
from torch.multiprocessing import ProcessRaisedException

from dialog_latent.errors import UserError
from dialog_latent.models.stage_two.two_stage import TwoStageModel
from dialog_latent.settings import find_config

Config = dict[str, Any]

_MISTAKES = (TypeError, ValueError, LookupError, AttributeError, AssertionError, RuntimeError)
"""What a constructor raises when it is given a value of the wrong kind."""


def read_config(name: str | Path, variables: dict[str, str] | None = None) -> Config:
    """A file or a packaged name. `variables` take the place of the environment's."""
    path = find_config(str(name))
    try:
        config = Params.from_file(path, ext_vars=variables or {}).params
    except RuntimeError as error:
        raise UserError(f"{name}: {_jsonnet_line(error)}") from None
    except UnicodeDecodeError:
        raise UserError(f"{name}: a config must be saved as UTF-8") from None
    for section in ("model", "trainer", "dataset_reader", "data_loader"):
        if not isinstance(config, dict) or not isinstance(config.get(section), dict):
            raise UserError(f"{name}: there is no {section!r} object")
    return config


def read_overrides(overrides: str | Config | None) -> Config:
    try:
        parsed = parse_overrides(overrides) if isinstance(overrides, str) else overrides or {}
    except RuntimeError as error:
        raise UserError(f"the overrides are not JSON: {_jsonnet_line(error)}") from None
    if not isinstance(parsed, dict):
        raise UserError("the overrides must be an object, such as '{\"trainer.num_epochs\": 3}'")
    return json.loads(json.dumps(parsed, default=os.fspath))


def overridden(config: Config, overrides: Config) -> Config:
    """Unlike AllenNLP's, a key may reach into an object that the config leaves to its default."""
    config = copy.deepcopy(config)
    for key in overrides:
        section: Any = config
        for name in key.split(".")[:-1]:
            section = section.setdefault(name, {}) if isinstance(section, dict) else None
    try:
        return with_overrides(config, overrides)
    except ValueError as error:
        raise UserError(f"the overrides do not fit the config: {error}") from None


def model_class(config: Config) -> type[Model]:
    name = config["model"].get("type")
    try:
        return Model.resolve_class_name(str(name))[0]
    except ConfigurationError:
        raise UserError(
            f"model.type {name!r} is unknown: correct it, or name the package that registers it "
            "with --include-package"
        ) from None


def is_stage_two(config: Config) -> bool:
    return issubclass(model_class(config), TwoStageModel)


def flattened(config: Config) -> dict[str, Any]:
    return Params(config).as_flat_dict()


@contextmanager
def explaining_mistakes() -> Iterator[None]:
    """Turns a failure to build from a config into one line. ALLENNLP_DEBUG keeps the traceback."""
    try:
        yield
    except UserError:
        raise
    except (ConfigurationError, *_MISTAKES, ProcessRaisedException) as error:
        frames = traceback.extract_tb(error.__traceback__)
        is_building = any(Path(frame.filename).name == "from_params.py" for frame in frames)
        cause = " ".join(str(error).split())
        if os.environ.get("ALLENNLP_DEBUG"):
            raise
        if isinstance(error, ConfigurationError):
            raise UserError(cause) from error
        if isinstance(error, ProcessRaisedException):  # Its message is a worker's traceback.
            ours = re.search(r"\n[\w.]+\.(?:User|Configuration)Error: (.*)\s*$", str(error))
            if ours:
                raise UserError(ours[1]) from error
        elif is_building:
            raise UserError(f"the config has a mistake{_place(error)}: {cause:.400}") from error
        raise


def _place(error: BaseException) -> str:
    """The innermost section of the config that was being built."""
    sections = [
        frame.f_locals["params"].history
        for frame, _ in traceback.walk_tb(error.__traceback__)
        if isinstance(frame.f_locals.get("params"), Params)
    ]
    return f" in {sections[-1].rstrip('.')}" if sections and sections[-1] else ""


def _jsonnet_line(error: RuntimeError) -> str:
    """Its first line, and for an error at run time the place on its second."""
    cause, *trace = str(error).strip().splitlines()
    cause = re.sub(r"^(STATIC|RUNTIME) ERROR: ", "", cause)
    return f"{cause} ({trace[0].strip().split(chr(9))[0]})" if trace else cause
