"""Keeps AllenNLP's parameter logs, progress bars and deprecation warnings off the screen."""

import logging
import os
import warnings


def silence_libraries() -> None:
    """Call this before AllenNLP is imported. The plugin's own warnings still show."""
    os.environ.setdefault("ALLENNLP_LOG_LEVEL", "WARNING")
    os.environ.setdefault("TQDM_DISABLE", "1")
    warnings.simplefilter("ignore")
    logging.getLogger("allennlp").setLevel(logging.ERROR)
