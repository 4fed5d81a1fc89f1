"""A list of turns, as JSON, Parquet or a table's cell holds it."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from dialog_latent.corpora.layouts import fields, plain
from dialog_latent.corpora.layouts.collector import Collector, RawTurn
from dialog_latent.corpora.tables import column_name

_NOT_SPEAKERS = ("system", "developer", "tool", "function")
_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\"""")


def read_turns(value: Any, where: str, out: Collector) -> list[RawTurn]:
    if isinstance(value, str) and plain.END_OF_TURN in value:
        return plain.split_turns(value)
    items = _parse_list(value) if isinstance(value, str) else value
    if not isinstance(items, list):
        raise out.error(
            where,
            f'expected a list of turns such as ["Hello.", "Hi."], found {_show(value)}; '
            "a table with one utterance a row needs a text column",
        )
    turns = (_turn(item, where, out) for item in items)
    return [turn for turn in turns if turn is not None]


def read_text(value: Any, where: str, out: Collector) -> str:
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise out.error(where, f"expected text, found {_show(value)}")
    return str(value)


def drop_instruction(message: dict[str, Any], out: Collector) -> bool:
    """Whether this is a chat's system prompt or tool output, which nobody said."""
    dropped = message.get("role") in _NOT_SPEAKERS or message.get("from") == "system"
    if dropped:
        out.counts["system and tool messages dropped"] += 1
    return dropped


def _show(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)[:40]


def _turn(item: Any, where: str, out: Collector) -> RawTurn | None:
    if isinstance(item, str):
        return item, None
    if not isinstance(item, dict):
        raise out.error(
            where,
            f"a turn must be text, or an object with speaker and text; found {_show(item)}",
        )
    item = {column_name(key): value for key, value in item.items()}
    if drop_instruction(item, out):
        return None
    texts = [item[name] for name in fields.NAMES["text"] if name in item]
    if not texts:
        raise out.error(where, f"a turn has no text or content, only: {', '.join(item):.60}")
    text = texts[0]
    if isinstance(text, list):  # a chat message in parts
        parts = [part.get("text") if isinstance(part, dict) else part for part in text]
        out.counts["message parts that are not text dropped"] += parts.count(None)
        text = " ".join(read_text(part, where, out) for part in parts)
    speaker = next((item[name] for name in fields.NAMES["speaker"] if name in item), None)
    return read_text(text, where, out), None if speaker is None else str(speaker).strip()


def _parse_list(cell: str) -> Any:
    """A list as JSON, Python or NumPy prints it, or None.

    NumPy puts no commas between strings, so Python would read them as one: each is read alone.
    """
    with suppress(ValueError, RecursionError):
        return json.loads(cell, parse_int=str, parse_float=str)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if re.fullmatch(r"\[[\s,]*\]", _STRING.sub("", cell)):
            return [ast.literal_eval(string) for string in _STRING.findall(cell)]
        if cell.startswith("[{") and not re.search(r"\}\s*\{", cell):
            return ast.literal_eval(cell)
    return None
