"""Scores that can be resampled, their intervals and tests."""
