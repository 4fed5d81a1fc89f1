"""Dialogs to AllenNLP instances."""
