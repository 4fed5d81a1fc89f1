"""The values in a record: text, and lists as JSON, Parquet or a table's cell holds them."""

import ast
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.tables import column_name

Record = dict[str, Any]
"""Keyed by `tables.column_name`."""

_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\"""")
_NUMBERS = re.compile(r"\[[\d\s]*\]")
_WORD = re.compile(r"(?<!\S)[^\W\d]")
# The end of a sentence, or a clause in a script without spaces.
_SENTENCE = re.compile(r"[^\W\d] ?[.?!。？！]$|[\u0e00-\u0eff\u3040-\u9fff]{7}")


def to_record(value: dict[str, Any]) -> Record:
    return {column_name(str(key)): item for key, item in value.items()}


def read_text(value: Any, where: str, out: Collector) -> str:
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise out.error(where, f"expected text, found {show(value)}")
    return str(value)


def read_name(value: Any) -> str:
    """Of a speaker, a conversation or a label, or a turn's number or time."""
    if isinstance(value, dict):
        value = next((value[key] for key in ("role", "name", "username", "id") if key in value), "")
    return "" if value is None else str(value).strip()


def show(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)[:40]


def is_prose(values: Iterable[Any]) -> bool:
    """Whether many of these cells read like sentences, rather than names, codes or dates."""
    texts = [value.strip()[:200] for value in values if isinstance(value, str) and value.strip()]
    sentences = sum(
        text[0] not in "[{" and (len(_WORD.findall(text)) > 3 or bool(_SENTENCE.search(text)))
        for text in texts
    )
    return 3 * sentences > len(texts)


def parse_nested(value: Any) -> Any:
    """The list or object that a cell spells as JSON, Python or NumPy prints it, or else the cell.

    NumPy puts no commas between strings, so Python would read them as one: each is read alone.
    """
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")):
        return value
    with suppress(ValueError, RecursionError):
        return json.loads(value, parse_int=str, parse_float=str)
    if _NUMBERS.fullmatch(value):
        return value[1:-1].split()
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        skeleton = _STRING.sub("S", value)
        if re.fullmatch(r"\[[\s,S]*\]", skeleton) and "S" not in _STRING.sub("", value):
            return [ast.literal_eval(string) for string in _STRING.findall(value)]
        if "S" in skeleton and not re.search(r"[S}\]]\s*[S{\[]|\.\.\.", skeleton):
            return ast.literal_eval(value)
    return value
