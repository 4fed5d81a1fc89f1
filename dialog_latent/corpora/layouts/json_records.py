"""The records of a JSON or JSON Lines file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from dialog_latent.corpora.layouts import fields
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.records import Record
from dialog_latent.corpora.tables import column_name

# Numbers stay as written, so that a reply of 1.50 is not read as 1.5.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)
_NOT_BLANK = re.compile(r"[^\s\ufeff]")
_WRAPPERS = ("dialogs", "dialogues", "conversations", "chats", "data", "rows", "records")


def json_records(text: str, out: Collector) -> Iterator[tuple[str, Record]]:
    for line, value in _values(text, out):
        if isinstance(value, dict):
            wrapped = (v for k, v in value.items() if k.lower() in _WRAPPERS and _is_collection(v))
            value = next(wrapped, value)
        if _is_collection(value):
            for number, item in enumerate(value, 1):
                yield _record(f"item {number} of the list at line {line}", item, out)
        else:
            yield _record(f"line {line}", value, out)


def _values(text: str, out: Collector) -> Iterator[tuple[int, Any]]:
    line, start, end = 1, 0, 0
    while match := _NOT_BLANK.search(text, end):
        line += text.count("\n", start, match.start())
        start = match.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # A line that ends too soon is only noticed on the next.
            line += text[start : error.pos].rstrip().count("\n")
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            raise out.error(f"line {line}", f"not valid JSON: {cause}") from None
        except RecursionError:
            raise out.error(f"line {line}", "JSON nested too deeply") from None
        yield line, value


def _is_collection(value: Any) -> bool:
    """Whether this is a list of records, rather than the turns of one dialog."""
    if not isinstance(value, list) or not value or isinstance(value[0], str):
        return False
    if not isinstance(value[0], dict):
        return True
    record = {column_name(key): item for key, item in value[0].items()}
    found = fields.find(record)
    grouped = found.get("conversation", ["id"]) != ["id"]
    holds_turns = any(isinstance(record[name], list) for name in found.get("turns", ()))
    return "text" not in found or grouped or holds_turns


def _record(where: str, value: Any, out: Collector) -> tuple[str, Record]:
    if isinstance(value, list):
        return where, {"turns": value}
    if not isinstance(value, dict):
        raise out.error(where, 'expected a dialog, such as {"turns": ["Hello.", "Hi."]}')
    return where, {column_name(key): item for key, item in value.items()}
