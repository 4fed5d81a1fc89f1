"""Dialogs from records: the rows of a table or Parquet file, or JSON objects."""

from collections.abc import Iterable

from dialog_latent.corpora.layouts import dailydialog, empathetic, fields, switchboard
from dialog_latent.corpora.layouts.background import read_background, read_labels
from dialog_latent.corpora.layouts.cells import Record, is_prose, parse_nested, read_name
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.doubts import check_columns, check_order
from dialog_latent.corpora.layouts.exchanges import drop_repeated_queries, read_exchange
from dialog_latent.corpora.layouts.messages import (
    Conversation,
    Message,
    last_speaker,
    other_speaker,
)
from dialog_latent.corpora.layouts.ordering import check_direction, cut_at_silences, put_in_order
from dialog_latent.corpora.layouts.private import drop_private_notes
from dialog_latent.corpora.layouts.roles import drop_non_speakers
from dialog_latent.corpora.layouts.schema import DIALOG, PAIR, UTTERANCE, Schema
from dialog_latent.corpora.layouts.turns import TurnReader
from dialog_latent.corpora.layouts.unused import read_as_labels

_SAMPLE = 200
"""Records whose cells decide which columns hold sentences."""


def read_records(records: Iterable[tuple[str, Record]], kind: str, out: Collector) -> None:
    """A record is a whole dialog, a query with its reply, or one utterance of a conversation."""
    rows = list(records)
    if rows and empathetic.is_empathetic(rows[0][1]):
        empathetic.read_empathetic(rows, out)
        return
    reader = _Reader(rows, out)
    for where, record in rows:
        reader.read(where, record)
    del rows
    reader.finish()
    out.layout = f"{kind}, {' or '.join(reader.shapes)}"


class _Reader:
    def __init__(self, rows: list[tuple[str, Record]], out: Collector) -> None:
        self.out = out
        self.turns = TurnReader(out)
        self.shapes: dict[str, None] = {}
        self.conversations: list[Conversation] = []
        self.groups: dict[tuple[str, ...], Conversation] = {}
        self.grouping: tuple[str, ...] | None = None
        sample = [record for _, record in rows[:_SAMPLE]]
        keys = {key for record in sample for key in record}
        self.prose = frozenset(k for k in keys if is_prose(record.get(k) for record in sample))
        ids = [read_name(record["id"]) for _, record in rows if "id" in record]
        self.id_is_the_rows = len(set(ids)) == len(ids) and "conversation" not in out.columns

    def read(self, where: str, record: Record) -> None:
        if isinstance(record.get("utts"), list):
            self.shapes["Switchboard as Zhao et al. hold it"] = None
            switchboard.read_zhao(record, where, self.out)
            return
        if dailydialog.has_references(record):
            self.shapes["DailyDialog with several references"] = None
            dailydialog.read_references(record, where, self.out)
            return
        schema = self.turns.schema(record, where, self.prose)
        if schema.shape == DIALOG:
            self._dialog(where, dailydialog.with_named_labels(record), schema)
        elif schema.shape == PAIR:
            self._pair(where, record, schema)
        elif schema.shape == UTTERANCE:
            self._utterance(where, record, schema)
        else:
            raise self._unknown(where, record)

    def finish(self) -> None:
        out, conversations = self.out, self.conversations
        if absent := sorted(fields.named(out.columns) - self.turns.keys):
            held = ", ".join(sorted(self.turns.keys))
            raise out.error("line 1", f"--columns names {absent[0]!r}, but there is {held:.200}")
        drop_private_notes(conversations, out)
        check_columns(conversations, self.grouping, out)
        read_as_labels(conversations, out)
        put_in_order(conversations, out)
        check_order(conversations, out)
        check_direction(list(self.groups.values()), out)
        drop_repeated_queries(conversations)
        drop_non_speakers(conversations, out)
        if len(conversations) == 1 and not self.grouping:
            conversations = cut_at_silences(conversations[0], out)
        for conversation in conversations:
            out.add(conversation)

    def _dialog(self, where: str, record: Record, schema: Schema) -> None:
        columns = schema.columns
        self.shapes[f"a dialog in each {columns['turns'][0]!r}"] = None
        messages = self.turns.turns(record[columns["turns"][0]], where)
        for column in columns.get("speakers", ()):
            speakers = parse_nested(record[column])
            if isinstance(speakers, list) and len(speakers) == len(messages):
                for message, speaker in zip(messages, speakers, strict=True):
                    message.speaker = message.speaker or read_name(speaker) or None
            else:
                self.out.counts[f"{column!r} not used, for want of one name a turn"] += 1
        references = self.turns.references(record, schema, where)
        query, reply = (
            self.turns.text(record, columns.get(f, ()), where) for f in ("query", "reply")
        )
        if reply and reply not in (said := {message.text for message in messages}):
            if query and query not in said:
                messages.append(Message(query, other_speaker(messages)))
            references.insert(0, Message(reply))
        for reference in references:
            reference.speaker = reference.speaker or other_speaker(messages)
        conversation = Conversation(where, messages, references)
        conversation.labels = read_labels(record, columns)
        conversation.rest = {column: record[column] for column in schema.rest} or None
        self._keep(conversation, record, schema)

    def _pair(self, where: str, record: Record, schema: Schema) -> None:
        columns = schema.columns
        query, reply = columns["query"], columns.get("reply") or columns["references"]
        shape = f"{_titles(query)} answered by {_titles(reply)}"
        exchange = read_exchange(record, schema, where, self.turns)
        is_single = exchange.is_pair and len(exchange.messages) == len(exchange.references) == 1
        if "conversation" in columns and is_single and "history" not in columns:
            shape += f", grouped by {_titles(columns['conversation'])}"
            self._extend(where, record, schema, exchange.messages + exchange.references)
        else:
            shape += f", after {_titles(columns['history'])}" if "history" in columns else ""
            self._keep(exchange, record, schema)
        self.shapes[shape] = None

    def _utterance(self, where: str, record: Record, schema: Schema) -> None:
        if self.id_is_the_rows and schema.columns.get("conversation") == ("id",):
            columns = {k: names for k, names in schema.columns.items() if k != "conversation"}
            schema = schema._replace(columns=columns, rest=(*schema.rest, "id"))
        columns = schema.columns
        if not (columns.keys() & {"conversation", "speaker"} or "text" in self.out.columns):
            raise self._unknown(where, record)
        by = _titles(columns["speaker"]) if "speaker" in columns else "two speakers in turn"
        shape = f"an utterance in each {_titles(columns['text'])}, by {by}"
        for field, verb in [("conversation", "grouped"), ("turn", "numbered"), ("time", "timed")]:
            shape += f", {verb} by {_titles(columns[field])}" if field in columns else ""
        self.shapes[shape] = None
        self._extend(where, record, schema, [self.turns.utterance(record, schema, where)])

    def _extend(self, where: str, record: Record, schema: Schema, new: list[Message]) -> None:
        """Adds a row's messages to the conversation that it names."""
        columns = self.grouping = schema.columns.get("conversation", ())
        key = tuple(read_name(record[column]) for column in columns)
        if columns and not any(key):
            raise self.out.error(where, f"{_titles(columns)} is empty; fill it in on every row")
        if key not in self.groups:
            self.groups[key] = Conversation(where, [])
            self.conversations.append(self.groups[key])
        conversation = self.groups[key]
        conversation.messages += new
        speaker = last_speaker(conversation.messages)
        read_background(record, schema.columns, speaker, conversation, where, self.out)

    def _keep(self, conversation: Conversation, record: Record, schema: Schema) -> None:
        """A record's `persona` is that of whoever gives its last reply."""
        speaker = last_speaker(conversation.messages + conversation.references[:1])
        read_background(record, schema.columns, speaker, conversation, conversation.where, self.out)
        columns = schema.columns.get("conversation", ())
        if columns != ("id",) or not self.id_is_the_rows:
            conversation.part_of = "\t".join(read_name(record[c]) for c in columns).strip()
        self.conversations.append(conversation)

    def _unknown(self, where: str, record: Record) -> Exception:
        held = ", ".join(record) or "nothing"
        cause = f"expected {fields.EXPECTED}; found only {held:.80}; {fields.HOW_TO_NAME}"
        return self.out.error(where, cause)


def _titles(columns: tuple[str, ...]) -> str:
    return " + ".join(map(repr, columns))
