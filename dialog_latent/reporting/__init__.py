"""Scored runs as records, tables, plots and a page. Does not import AllenNLP."""
