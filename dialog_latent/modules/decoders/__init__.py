"""Codes to sentences."""

from dialog_latent.modules.decoders import lstm  # noqa: F401 (registers it)
