"""Loaders, optimizers, checkpoints and callbacks."""
