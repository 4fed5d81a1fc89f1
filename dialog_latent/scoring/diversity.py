"""Moved to `scoring.metrics.diversity`."""

from dialog_latent.scoring.metrics.diversity import distinct  # noqa: F401
