"""Loads AllenNLP, or says how to install it; and loads the user's own packages."""

import importlib
import importlib.util
import os
import pkgutil
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path

from dialog_latent.errors import UserError

included: list[str] = []
"""The user's packages that have been imported. Distributed workers must import them anew."""


def load_plugin() -> None:
    """Imports AllenNLP, and registers this plugin and the user's own with it."""
    if importlib.util.find_spec("allennlp") is None:
        raise UserError(
            f"AllenNLP is missing; run: {sys.executable} -m pip install --no-deps allennlp==2.10.1"
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Deprecations inside AllenNLP, which users cannot mend.
        importlib.import_module("dialog_latent.plugin")
    include_packages()


def include_packages(names: Iterable[str] = ()) -> None:
    """Imports these with their submodules, and the modules that AllenNLP's plugin files list.

    It does not import AllenNLP, which a package with only a metric has no need of.
    """
    files = Path(".allennlp_plugins"), Path.home() / ".allennlp" / "plugins"
    for file in filter(Path.is_file, files):
        for name in file.read_text(encoding="utf-8-sig", errors="replace").split():
            _include(name, str(file), submodules=False)
    for name in names:
        _include(name, "--include-package", submodules=True)


def import_with_submodules(name: str) -> None:
    package = importlib.import_module(name)
    for module in pkgutil.iter_modules(getattr(package, "__path__", ())):
        if not module.name.startswith("_"):
            import_with_submodules(f"{name}.{module.name}")


def _include(name: str, source: str, submodules: bool) -> None:
    if name.split(".")[0] == "dialog_latent":
        return
    if not all(part.isidentifier() for part in name.split(".")):
        raise UserError(f"{source}: {name!r} is not a name that Python can import")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            (import_with_submodules if submodules else importlib.import_module)(name)
    except ModuleNotFoundError as error:
        raise UserError(f"{source}: cannot import {name}: {error}") from error
    if submodules and name not in included:
        included.append(name)
