"""Importing this registers an encoder, a condition and a metric with dialog_latent."""

from dialog_extras import cues, pooling, questions

__all__ = ["cues", "pooling", "questions"]
