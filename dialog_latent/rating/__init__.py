"""Blind human rating of replies. No AllenNLP."""
