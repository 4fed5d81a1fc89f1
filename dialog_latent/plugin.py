"""Importing this registers every component with AllenNLP and gives the configs their defaults."""

from dialog_latent.installation import import_with_submodules
from dialog_latent.settings import supply_defaults

supply_defaults()
for _name in ("dataset_readers", "metrics", "modules", "models", "training", "predictors"):
    import_with_submodules(f"dialog_latent.{_name}")
