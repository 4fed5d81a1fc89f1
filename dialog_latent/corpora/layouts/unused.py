"""The columns that hold no known field: each is refused, read as a label, or listed as unused."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from typing import Any

from dialog_latent.corpora.layouts import times
from dialog_latent.corpora.layouts.cells import is_prose, parse_nested, read_name
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.messages import Conversation, Message

_LABEL = re.compile(
    r"(?:\w+_)?(?:act|emotion|topic|intent|sentiment|category|label|mood|tone|style)|domain"
)
_NOT_A_LABEL = re.compile(
    r"name|mail|phone|user|customer|client|agent|author|sender|owner|assign|address|city|company"
    r"|fold|split|(?:^|_)(?:id|by|to|from)$"
)
"""These name people, who must not end up in a model, or the file's own parts."""
_PROMPTS = ("system", "system_prompt")
_MOST_NAMED_VALUES = 200
"""Of a column with a label's name. More are scores or free text."""
_MOST_VALUES = 20
_ROWS_A_VALUE = 10
_ORDER = re.compile(
    r"(?:^|_)(?:order|position|index|idx|step|no|nr|num|number)$|^(?:message|msg)_id$"
)
_DATE = re.compile(
    r"\d[-/.:]\d+[-/.:]\d|\d:\d\d|\b(?:\d\d? \w{3,9}|\w{3,9}\.? \d\d?),? \d{4}$"
    r"|^1\d{9}(?:\d{3}|\.\d+)?$"
)

_Cells = list[list[tuple[Message, Any]]]
"""One column's cells that are not empty, with their messages, by conversation."""


def account_for_columns(conversations: list[Conversation], ungrouped: bool, out: Collector) -> None:
    """`ungrouped` is whether the file's rows name no conversation."""
    columns: dict[str, _Cells] = defaultdict(list)
    for conversation in conversations:
        cells = defaultdict(list)
        for message in conversation.messages + conversation.references:
            for column, value in (message.rest or {}).items():
                if value is not None and value != "":
                    cells[column].append((message, value))
        for column, found in cells.items():
            columns[column].append(found)
    has_order = any(m.turn or m.time for each in conversations for m in each.messages)
    has_speakers = any(len({m.speaker for m in each.messages}) > 1 for each in conversations)
    in_pairs = any(m.row for each in conversations for m in each.messages + each.references)

    for column, groups in columns.items():
        if not _LABEL.fullmatch(column) and not (in_pairs and column in _PROMPTS):
            doubts = {
                "conversation": ungrouped and _could_group(groups),
                "reply" if in_pairs else "text": _could_be_speech(groups, in_pairs),
                "time": not has_order and _could_be_time(groups),
                "turn": not has_order and _could_be_numbers(column, groups),
                "speaker": not has_speakers and not in_pairs and _could_be_speakers(groups),
            }
            for field, doubt in doubts.items():
                if doubt and field not in out.columns:
                    raise _doubt(column, field, groups[0][0][0].where, out)
        _label_turns(column, [cell for group in groups for cell in group], out)
    for column in dict.fromkeys(key for each in conversations for key in each.rest or ()):
        _label_dialogs(column, conversations, out)


def _doubt(column: str, field: str, where: str, out: Collector) -> Exception:
    what = {"reply": "speech", "text": "speech", "turn": "the order of turns"}.get(field)
    return out.error(
        where,
        f"the column {column!r} could hold {what or f'the {field}'}; say so with --columns "
        f"{field}={column}, or pass it over with --columns ignore={column}",
    )


def _names(groups: _Cells) -> list[list[str]]:
    return [[read_name(v) for _, v in group if not isinstance(v, list)] for group in groups]


def _could_group(groups: _Cells) -> bool:
    """Whether its values recur, as a ticket's or a scene's do, and are not just the speaker's."""
    cells = [(message.speaker, read_name(value)) for group in groups for message, value in group]
    values = [value for _, value in cells]
    is_speakers = len(set(cells)) == len(set(values)) == len(dict(cells))
    return not is_speakers and len(set(values)) > 1 and 2 * len(set(values)) <= len(values) + 1


def _could_be_speech(groups: _Cells, in_pairs: bool) -> bool:
    """A ticket's subject is the same on every row, and a rendered prompt repeats its message."""
    if not in_pairs and not any(len(set(group)) > 1 for group in _names(groups)):
        groups = [group for group in groups if not group[0][0].text.strip()]
    cells = [cell for group in groups[:200] for cell in group[:200]]
    return is_prose(
        "-" if isinstance(value, str) and m.text and m.text in value else value
        for m, value in cells
    )


def _could_be_time(groups: _Cells) -> bool:
    values = [group for group in _names(groups) if len(set(group)) > 1]
    if not values or not all(_DATE.search(value) for group in values for value in group):
        return False
    reading = times.readings({value for group in values for value in group})[0]
    keys = ([reading[value] for value in group if value in reading] for group in values)
    return any(each != sorted(each) for each in keys)


def _could_be_numbers(column: str, groups: _Cells) -> bool:
    """Whether it would reorder the rows, and has an order's name, counts up or only falls."""
    values = [group for group in _names(groups) if len(group) > 1]
    if not values or not all(v.isdecimal() and len(v) < 30 for group in values for v in group):
        return False
    numbers = [list(map(int, group)) for group in values]
    counts = all(sorted(each) == list(range(min(each), min(each) + len(each))) for each in numbers)
    falls = all(a > b for each in numbers for a, b in pairwise(each))
    named = _ORDER.search(column) is not None and all(len(set(n)) > 1 for n in numbers)
    return (named or counts or falls) and any(each != sorted(each) for each in numbers)


def _could_be_speakers(groups: _Cells) -> bool:
    values = _names(groups)
    counts = Counter(value for group in values for value in group)
    if counts.keys() == {"0", "1"}:
        return any(len(set(group)) > 1 for group in values)
    few = len(counts) <= 2 or 4 * sum(map(len, map(set, values))) <= 3 * counts.total()
    return few and any(len(set(group)) > 1 for group in values) and not _could_count(values)


def _could_count(values: list[list[str]]) -> bool:
    """Whether these are a row's own ids or times."""
    return all(
        len(set(group)) == len(group) and all(any(map(str.isdigit, value)) for value in group)
        for group in values
    )


def _is_label(column: str, values: list[Any]) -> bool:
    if not values or any(isinstance(value, list | dict) for value in values):
        return False
    distinct = set(map(read_name, values))
    if _LABEL.fullmatch(column):
        return len(distinct) <= _MOST_NAMED_VALUES and not is_prose(distinct)
    return (
        1 < len(distinct) <= min(_MOST_VALUES, len(values) // _ROWS_A_VALUE)
        and not _NOT_A_LABEL.search(column)
        and all(re.fullmatch(r"(?:[^\W\d]|[ &/-]){1,30}", value) for value in distinct)
    )


def _label_turns(column: str, cells: list[tuple[Message, Any]], out: Collector) -> None:
    if not _is_label(column, [value for _, value in cells]):
        out.unused[column] = None
        return
    for message, value in cells:
        message.labels += ((column, read_name(value)),)


def _label_dialogs(column: str, conversations: list[Conversation], out: Collector) -> None:
    """A record's column holds one label for its dialog, or a list with one for each turn."""
    cells = [
        (each, parse_nested(value))
        for each in conversations
        if (value := (each.rest or {}).get(column)) not in (None, "")
    ]
    if cells and all(isinstance(value, list) for _, value in cells):
        aligned = (zip(c.messages, v, strict=True) for c, v in cells if len(v) == len(c.messages))
        _label_turns(column, [cell for cells in aligned for cell in cells], out)
    elif _is_label(column, [value for _, value in cells]):
        for conversation, value in cells:
            conversation.labels += ((column, read_name(value)),)
    else:
        out.unused[column] = None
