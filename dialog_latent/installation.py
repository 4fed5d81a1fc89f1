"""Loads AllenNLP, or says how to install it."""

import importlib
import importlib.util
import sys
import warnings

from dialog_latent.errors import UserError


def load_plugin() -> None:
    """Imports AllenNLP and registers the plugin with it."""
    if importlib.util.find_spec("allennlp") is None:
        raise UserError(
            f"AllenNLP is missing; run: {sys.executable} -m pip install --no-deps allennlp==2.10.1"
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Deprecations inside AllenNLP, which users cannot mend.
        importlib.import_module("dialog_latent.plugin")
