"""Cleaning, spelling and tokenization."""
