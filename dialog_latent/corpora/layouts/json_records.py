"""The records of a JSON or JSON Lines file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from dialog_latent.corpora.layouts.cells import Record, read_name, to_record
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.schema import UTTERANCE, find_schema

# Numbers stay as written, so that a reply of 1.50 is not read as 1.5.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)
_NOT_BLANK = re.compile(r"[^\s\ufeff]")
_WRAPPERS = ("dialogs", "dialogues", "conversations", "chats", "data", "rows", "records", "tickets")


def json_records(text: str, out: Collector) -> Iterator[tuple[str, Record]]:
    for line, value in _values(text, out):
        if isinstance(value, dict):
            value = next((v for k, v in value.items() if _wraps(k.lower(), v, out)), value)
        if _is_collection(value, out):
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


def _wraps(key: str, value: Any, out: Collector) -> bool:
    """Whether this key holds all of a file's records."""
    if key == "messages" and isinstance(value, list) and all(isinstance(v, dict) for v in value):
        records = list(map(to_record, value))
        columns = _grouping(records[0], out) if records else ()
        return len({tuple(read_name(r.get(c)) for c in columns) for r in records}) > 1
    return key in _WRAPPERS and _is_collection(value, out)


def _grouping(record: Record, out: Collector) -> tuple[str, ...]:
    """The keys that name a message's conversation. An `id` is taken for the message's own."""
    columns = find_schema(record, out.columns).columns.get("conversation", ())
    return () if columns == ("id",) and "conversation" not in out.columns else columns


def _is_collection(value: Any, out: Collector) -> bool:
    """Whether this is a list of records, rather than the turns of one dialog."""
    if not isinstance(value, list) or not value or isinstance(value[0], str):
        return False
    if not isinstance(value[0], dict):
        return True
    record = to_record(value[0])
    lists = [key for key, item in record.items() if isinstance(item, list)]
    is_message = find_schema(record, out.columns, lists).shape == UTTERANCE
    return not is_message or bool(_grouping(record, out))


def _record(where: str, value: Any, out: Collector) -> tuple[str, Record]:
    if isinstance(value, list):
        return where, {"turns": value}
    if not isinstance(value, dict):
        raise out.error(where, 'expected a dialog, such as {"turns": ["Hello.", "Hi."]}')
    return where, to_record(value)
