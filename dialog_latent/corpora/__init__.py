"""Files to dialogs, text cleaning and overlap. Imports neither AllenNLP nor torch."""
