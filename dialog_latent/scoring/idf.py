"""How rare each word is."""

import numpy as np


def idf(frequencies: np.ndarray, documents: int) -> np.ndarray:
    """Smoothed inverse document frequency. `frequencies` counts the documents with each word."""
    return np.log((1 + documents) / (1 + frequencies))
