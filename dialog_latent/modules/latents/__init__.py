"""Distributions over latent codes."""
