"""Records that hold a query and its reply, either of which may be a list of turns."""

from dataclasses import replace
from itertools import pairwise

from dialog_latent.corpora.layouts.cells import Record, parse_nested
from dialog_latent.corpora.layouts.messages import Conversation, Message, other_speaker
from dialog_latent.corpora.layouts.schema import Schema
from dialog_latent.corpora.layouts.separated import NEVER_TEXT
from dialog_latent.corpora.layouts.turns import TurnReader


def read_exchange(record: Record, schema: Schema, where: str, turns: TurnReader) -> Conversation:
    columns = schema.columns
    query, reply = columns["query"][0], columns.get("reply", ("",))[0]
    lists = {c: value for c in (query, reply) if (value := _as_turns(record.get(c))) is not None}
    question, answer = turns.exchange(record | dict.fromkeys(lists), schema, where)
    history = [m for c in columns.get("history", ()) for m in turns.history(record[c], where)]
    question.speaker = question.speaker or other_speaker(history)
    context = history + (turns.history(lists[query], where) if query in lists else [question])
    answers = turns.turns(lists[reply], where) if reply in lists else [answer] if reply else []
    references = turns.references(record, schema, where)

    for message in answers[:1] + references:
        message.speaker = message.speaker or answer.speaker or other_speaker(context)
    if (first := next(iter(answers + references), answer)) is not answer:
        first.labels, first.learn = answer.labels + first.labels, answer.learn and first.learn
        _put_in_row(first, answer)
        first.rest = (answer.rest or {}) | (first.rest or {})
    if query in lists and len(context) == 1:
        _put_in_row(context[0], question)
    if len(answers) > 1:  # A completion of several turns.
        return Conversation(where, [replace(message, learn=False) for message in context] + answers)
    if history and not references:
        return Conversation(where, context + answers)
    return Conversation(where, context, answers + references, is_pair=True)


def drop_repeated_queries(conversations: list[Conversation]) -> None:
    """In some tables of pairs, each row's query is the reply of the row before."""

    def joins(messages: list[Message]) -> list[tuple[Message, Message]]:
        return [(a, b) for a, b in pairwise(messages) if a.row and b.row and a.row is not b.row]

    repeats = [a.text == b.text for each in conversations for a, b in joins(each.messages)]
    if 2 * sum(repeats) > len(repeats):
        for conversation in conversations:
            repeated = {id(b) for a, b in joins(conversation.messages) if a.text == b.text}
            conversation.messages = [m for m in conversation.messages if id(m) not in repeated]


def _put_in_row(message: Message, cell: Message) -> None:
    """A message from a list takes the place that plain text in its cell would have."""
    message.where, message.row = cell.where, cell.row
    message.turn, message.time = cell.turn or message.turn, cell.time or message.time


def _as_turns(value: object) -> object:
    """A list, or a cell that spells a list of turns or parts them with a token. Or else None."""
    if isinstance(value, str) and any(token in value for token in NEVER_TEXT):
        return value
    if isinstance(value, str) and value.startswith(("[{", '["', "['")):
        value = parse_nested(value)
    return value if isinstance(value, list) else None
