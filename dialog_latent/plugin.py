"""Importing this registers every component with AllenNLP and gives the configs their defaults."""

import importlib
import pkgutil

from dialog_latent.settings import supply_defaults

supply_defaults()
for _name in ("dataset_readers", "metrics", "models", "training", "predictors"):
    _package = importlib.import_module(f"dialog_latent.{_name}")
    for _module in pkgutil.walk_packages(_package.__path__, f"{_package.__name__}."):
        importlib.import_module(_module.name)
