"""Messages from one record, or from a list of turns."""

from contextlib import suppress
from typing import Any

from dialog_latent.corpora.layouts import fields, separated, times
from dialog_latent.corpora.layouts.background import read_labels
from dialog_latent.corpora.layouts.cells import (
    Record,
    is_prose,
    parse_nested,
    read_name,
    read_text,
    show,
    to_record,
)
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.messages import Message
from dialog_latent.corpora.layouts.schema import PAIR, UTTERANCE, Schema, find_schema

_ROLES = ("ai", "system", *fields.ASKERS, *fields.ANSWERERS)


class TurnReader:
    def __init__(self, out: Collector) -> None:
        self.out = out
        self.keys: set[str] = set()
        """Every key that a record or a turn had."""
        self._schemas: dict[tuple[Any, ...], Schema] = {}
        self._times = [c for c in fields.NAMES["time"] if c not in fields.named(out.columns)]

    def schema(self, record: Record, where: str, prose: frozenset[str] = frozenset()) -> Schema:
        lists = tuple(key for key, value in record.items() if isinstance(value, list))
        time = times.day_and_clock({c: read_name(record[c]) for c in self._times if c in record})
        key = (tuple(record), lists, prose, time)
        if key not in self._schemas:
            self.keys.update(record)
            chosen = {"time": time} | self.out.columns
            self._schemas[key] = find_schema(tuple(record), chosen, lists, prose)
        if self._schemas[key].ambiguity:
            raise self.out.error(where, self._schemas[key].ambiguity)
        return self._schemas[key]

    def turns(self, value: Any, where: str) -> list[Message]:
        if isinstance(value, str) and (separator := separated.find_separator(value)):
            return separated.split_turns(value, separator)
        items = parse_nested(value)
        if not isinstance(items, list):
            raise self.out.error(
                where,
                f'expected a list of turns such as ["Hello.", "Hi."], found {show(value)}; '
                "a table with one utterance a row needs a text column, or --columns text=COLUMN",
            )
        return [message for item in items for message in self._turn(item, where)]

    def history(self, value: Any, where: str) -> list[Message]:
        """Turns, or pairs: of a role and its text, or of a query and its reply."""
        items = parse_nested(value) or []
        if not isinstance(items, list) or not all(isinstance(i, list | tuple) for i in items):
            return self.turns(items, where)
        if all(len(item) > 1 and _is_role(read_name(item[0])) for item in items):
            return [Message(read_text(i[1], where, self.out), read_name(i[0])) for i in items]
        return self.turns([turn for item in items for turn in item], where)

    def references(self, record: Record, schema: Schema, where: str) -> list[Message]:
        columns = schema.columns.get("references", ())
        return [message for c in columns for message in self.turns(record[c] or [], where)]

    def utterance(self, record: Record, schema: Schema, where: str) -> Message:
        text = self.text(record, schema.columns["text"], where)
        if "timestamp_ms" in record and "sender_name" in record:
            with suppress(UnicodeError):  # Messenger writes each byte of UTF-8 as a character.
                text = text.encode("latin-1").decode()
        return self._message(text, _cell(record, schema, "speaker"), record, schema, where)

    def exchange(self, record: Record, schema: Schema, where: str) -> tuple[Message, Message]:
        """A query and its reply. The record's labels and weight are the reply's."""
        queries, replies = schema.columns["query"], schema.columns.get("reply", ())
        asker, answerer = "", _cell(record, schema, "speaker")
        if queries[0] in fields.NAMES["text"]:
            asker, answerer = answerer, ""
        if replies and replies[0] in fields.ANSWERERS:
            asker, answerer = asker or queries[0], answerer or replies[0]
        reply = self._message(self.text(record, replies, where), answerer, record, schema, where)
        query = Message(self.text(record, queries, where), asker or None, where=where)
        query.turn, query.time = reply.turn, reply.time
        query.row = reply.row = object()
        return query, reply

    def text(self, record: Record, columns: tuple[str, ...], where: str) -> str:
        parts = []
        for value in map(record.__getitem__, columns):
            if isinstance(value, list):  # a chat message in parts
                texts = [part.get("text") if isinstance(part, dict) else part for part in value]
                self.out.counts["message parts that are not text dropped"] += texts.count(None)
                if {type(part) for part in value} == {str, dict}:  # Telegram's runs of style
                    texts = ["".join(read_text(text, where, self.out) for text in texts)]
                parts += texts
            else:
                parts.append(value)
        return " ".join(filter(None, (read_text(part, where, self.out) for part in parts)))

    def _message(
        self, text: str, speaker: str, record: Record, schema: Schema, where: str
    ) -> Message:
        return Message(
            text,
            speaker or None,
            read_labels(record, schema.columns),
            _cell(record, schema, "weight").lower() not in ("0", "0.0", "0,0", "false"),
            where=where,
            turn=_cell(record, schema, "turn"),
            time=_cell(record, schema, "time"),
            rest={column: record[column] for column in schema.rest} or None,
        )

    def _turn(self, item: Any, where: str) -> list[Message]:
        if isinstance(item, str):
            return [Message(item)]
        if not isinstance(item, dict):
            cause = f"a turn must be text, or an object with speaker and text; found {show(item)}"
            raise self.out.error(where, cause)
        record = to_record(item)
        schema = self.schema(record, where)
        if schema.shape == PAIR and "reply" in schema.columns:
            return list(self.exchange(record, schema, where))
        if schema.shape == UTTERANCE:
            message = self.utterance(record, schema, where)
            is_call = not message.text and (record.get("tool_calls") or record.get("function_call"))
            is_notice = read_name(record.get("subtype")).startswith("channel_")  # Slack's
            if not (is_call or is_notice):
                return [message]
        elif not record.keys() & fields.NAMES["speaker"] or is_prose(record.values()):
            raise self.out.error(
                where,
                f"a turn has no text or content, only: {', '.join(record):.60}; "
                "name its key with --columns text=KEY",
            )
        self.out.counts["tool calls, notices and messages without text dropped"] += 1
        return []


def _is_role(name: str) -> bool:
    return name in ("A", "B") or name.lower() in _ROLES


def _cell(record: Record, schema: Schema, field: str) -> str:
    if field not in schema.columns:
        return ""
    return " ".join(read_name(record[column]) for column in schema.columns[field]).strip()
