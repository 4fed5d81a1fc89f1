"""Tells the settings that name a file from those that are only text."""

import os
import re
from pathlib import PurePath
from typing import Any

PATH_KEY = re.compile(r"(.*_)?(file|path|dir|directory|folder|archive|url)s?")
REMOVED = "<local path>"


def is_local_path(text: str, key: str) -> bool:
    """Under another key than a path's, "/" or "/start" is text, and "/home/me" is not."""
    path = text.partition("#")[0]  # A corpus may be given as PATH#split.
    if PATH_KEY.fullmatch(key):
        return os.path.isabs(path) or os.path.exists(path)
    return bool(PurePath(path).parent.name) and os.path.exists(path)


def without_local_paths(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: without_local_paths(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [without_local_paths(each, key) for each in value]
    return REMOVED if isinstance(value, str) and is_local_path(value, key) else value
