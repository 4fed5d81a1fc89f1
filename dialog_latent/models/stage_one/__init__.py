"""Sentence autoencoders."""
