"""Puts each conversation's messages in order of turn number, and then of time."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from dialog_latent.corpora.layouts import times
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.messages import Conversation, Message

SILENCE_HOURS = 8
_CLOCK_STEP_HOURS = 6
"""Between times with no date, a longer step could as well go the other way round the clock."""
_Reading = dict[str, float]


def put_in_order(
    conversations: list[Conversation], out: Collector, only_reverse: bool = False
) -> None:
    conversations = [each for each in conversations if not each.is_pair or len(each.messages) > 1]
    for field, what in [("time", "time"), ("turn", "turn number")]:
        values = {getattr(m, field) for each in conversations for m in each.messages} - {""}
        if not values:
            continue
        readings = _section_numbers(values) or times.readings(values)
        if field == "turn" and _are_ids(values, readings[0]):
            out.counts["turn ids that give no order passed over"] += len(values)
            for message in (m for each in conversations for m in each.messages):
                message.turn = ""
            continue
        newest_first = field == "time" and _runs_backwards(conversations, readings)
        can_sort = not only_reverse and not any(map(times.CLOCK.fullmatch, values))
        for conversation in conversations:
            messages = (
                _rows_reversed(conversation.messages) if newest_first else conversation.messages
            )
            ordered = _ordered(messages, field, readings, out) if can_sort else messages
            if any(a is not b for a, b in zip(ordered, conversation.messages, strict=True)):
                if field == "turn":
                    _check_numbers(conversation.messages, out)
                out.counts[f"conversations put in order of {what}"] += 1
            conversation.messages = ordered


def check_direction(conversations: list[Conversation], out: Collector) -> None:
    """Conversations of one time each, newest first, may hold their rows either way round."""
    conversations = [c for c in conversations if len({id(m.row or m) for m in c.messages}) > 1]
    if any(
        message.turn or message.time != each.messages[0].time
        for each in conversations
        for message in each.messages
    ):
        return
    starts = Conversation("", [each.messages[0] for each in conversations])
    if _runs_backwards([starts], times.readings({message.time for message in starts.messages})):
        raise out.error(
            conversations[0].where,
            "conversations run newest first, but their times do not tell whether their messages "
            "do; if so, reverse the rows or number them with --columns turn=COLUMN, and if not, "
            "pass over the time with --columns ignore=COLUMN",
        )


def cut_at_silences(chat: Conversation, out: Collector) -> list[Conversation]:
    """An export of one chat holds many conversations, and must be split to be tested on."""
    values = {message.time for message in chat.messages}
    readings = times.readings(values)
    if chat.references or not values or len(readings[0]) < len(values):
        return [chat]
    # Of two readings of the dates, the wrong one jumps by months.
    spans = [[_in_seconds(reading[m.time]) for m in chat.messages] for reading in readings]
    seconds = min(spans, key=lambda span: sum(abs(b - a) for a, b in pairwise(span)))
    parts = [[chat.messages[0]]]
    for (before, now), message in zip(pairwise(seconds), chat.messages[1:], strict=True):
        if now - before >= SILENCE_HOURS * 3600 and before > times.DAY * 365:
            parts.append([])
        parts[-1].append(message)
    out.counts[f"cuts at a silence of {SILENCE_HOURS} hours or more"] += len(parts) - 1
    if len(parts) == 1:
        return [chat]
    return [replace(chat, where=p[0].where or chat.where, messages=p, part_of="") for p in parts]


def _section_numbers(values: set[str]) -> list[_Reading]:
    """Where 1.10 stands beside 1.9, the numbers are no decimals. Otherwise there is no reading."""
    if all(re.fullmatch(r"\d{1,6}\.\d{1,6}", value) for value in values):
        parts = {value: value.split(".") for value in values}
        if any(last == "9" and f"{first}.10" in values for first, last in parts.values()):
            return [{value: int(first) + int(last) / 1e6 for value, (first, last) in parts.items()}]
    return []


def _are_ids(values: set[str], reading: _Reading) -> bool:
    """Whether these are codes such as "9f3c", and neither numbers nor words."""
    return len(reading) < 0.9 * len(values) and not all(map(str.isalpha, values))


def _in_seconds(time: float) -> float:
    while time > 1e11:  # milliseconds, or finer
        time /= 1000
    return time


def _runs_backwards(conversations: list[Conversation], readings: list[_Reading]) -> bool:
    """Whether the file is newest first. If so, messages of the same minute are too."""
    for reading in readings:
        steps = [step for each in conversations for step in _steps(each.messages, reading)]
        if sum(step < 0 for step in steps) <= 4 * sum(step > 0 for step in steps):
            return False
    return True


def _steps(messages: list[Message], reading: _Reading) -> Iterator[float]:
    """From each time to the next, where its direction can be told."""
    for earlier, later in pairwise(m.time for m in messages if m.time in reading):
        step = reading[later] - reading[earlier]
        if times.CLOCK.fullmatch(earlier) or times.CLOCK.fullmatch(later):
            step = math.remainder(step, times.DAY)
            if abs(step) > _CLOCK_STEP_HOURS * 3600:
                continue
        yield step


def _rows_reversed(messages: list[Message]) -> list[Message]:
    """A query stays before the reply in its row."""
    rows = [list(row) for _, row in groupby(messages, lambda m: id(m.row or m))]
    return [message for row in reversed(rows) for message in row]


def _keys(messages: list[Message], field: str, reading: _Reading) -> list[float]:
    """Of the messages that have one."""
    return [reading[value] for m in messages if (value := getattr(m, field)) in reading]


def _ordered(
    messages: list[Message], field: str, readings: list[_Reading], out: Collector
) -> list[Message]:
    cure = "mend it, or pass over its column with --columns ignore=COLUMN"
    for message in messages:
        if (value := getattr(message, field)) and value not in readings[0]:
            raise out.error(
                message.where, f"the {field} {value!r:.40} is no number or date; {cure}"
            )
    keys = [_keys(messages, field, reading) for reading in readings]
    if any(each == sorted(each) for each in keys):
        return messages
    if lacking := next((m for m in messages if not getattr(m, field)), None):
        where = lacking.where or next(m.where for m in messages if m.where)
        raise out.error(where, f"the {field} is empty, and the others are out of order; {cure}")
    first, *others = (sorted(range(len(messages)), key=each.__getitem__) for each in keys)
    if others and others != [first]:
        raise out.error(
            messages[0].where,
            f"the order depends on whether {getattr(messages[0], field)!r} has its day or its "
            "month first; write dates as 2024-03-01",
        )
    return [messages[index] for index in first]


def _check_numbers(messages: list[Message], out: Collector) -> None:
    """Numbers that start again would shuffle several conversations into one."""
    seen = set()
    for key, run in groupby(messages, lambda message: (message.turn, message.speaker)):
        if key in seen:
            raise out.error(
                next(run).where,
                f"turn {key[0]} occurs twice in one conversation; if it takes several columns to "
                "name one, join them, as in --columns conversation=season+episode+scene",
            )
        seen.add(key)
