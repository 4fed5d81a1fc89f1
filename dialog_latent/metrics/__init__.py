"""AllenNLP Metric classes over the scoring functions."""
