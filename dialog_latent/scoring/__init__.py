"""Metrics as pure functions. Does not import AllenNLP."""
