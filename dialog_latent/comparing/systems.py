"""The systems that `compare` is asked for."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dialog_latent.errors import UserError
from dialog_latent.settings import config_folder, find_config


class Recipe(NamedTuple):
    name: str
    """It holds no local path, since it goes into records."""
    configs: list[str]

    @classmethod
    def parse(cls, text: str) -> "Recipe":
        """One config, or two stages joined by +."""
        configs = [text] if Path(text).is_file() else text.split("+")
        if len(configs) > 2 or not all(configs):
            raise UserError(f"{text}: a system is one config, or two joined by +, as in vae+cgan")
        return cls("+".join(map(_short_name, configs)), configs)

    @property
    def folder_name(self) -> str:
        return re.sub(r"[^\w+-]", "_", self.name)


def recipes(texts: Sequence[str]) -> list[Recipe]:
    found: dict[str, Recipe] = {}
    for recipe in map(Recipe.parse, texts):
        # Some file systems ignore case.
        if other := found.get(recipe.folder_name.casefold()):
            raise UserError(f"two systems have the name {other.name}: drop one, or rename its file")
        found[recipe.folder_name.casefold()] = recipe
    return list(found.values())


def _short_name(config: str) -> str:
    path, packaged = find_config(config).resolve(), config_folder().resolve()
    if path.is_relative_to(packaged):
        return path.relative_to(packaged).with_suffix("").as_posix()
    return path.stem
