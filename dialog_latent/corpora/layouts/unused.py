"""The columns that hold no known field: each is read as a label, or listed as unused."""

import re
from collections import defaultdict
from typing import Any

from dialog_latent.corpora.layouts.cells import is_prose, parse_nested, read_name
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.messages import Conversation, Message

LABEL = re.compile(
    r"(?:\w+_)?(?:act|emotion|topic|intent|sentiment|category|label|mood|tone|style)|domain"
)
_NOT_A_LABEL = re.compile(
    r"name|mail|phone|user|customer|client|agent|author|sender|owner|assign|address|city|company"
    r"|fold|split|(?:^|_)(?:id|by|to|from)$"
)
"""These name people, who must not end up in a model, or the file's own parts."""
_PARENT = re.compile(r"parent(?:\w*id)?|(?:in_)?(?:reply|response)_to\w*id")
_MOST_NAMED_VALUES = 200
"""Of a column with a label's name. More are scores or free text."""
_MOST_VALUES = 20
_ROWS_A_VALUE = 10

Cells = list[list[tuple[Message, Any]]]
"""One column's cells that are not empty, with their messages, by conversation."""


def unused_cells(conversations: list[Conversation]) -> dict[str, Cells]:
    columns: dict[str, Cells] = defaultdict(list)
    for conversation in conversations:
        cells = defaultdict(list)
        for message in conversation.messages + conversation.references:
            for column, value in (message.rest or {}).items():
                if value is not None and value != "":
                    cells[column].append((message, value))
        for column, found in cells.items():
            columns[column].append(found)
    return columns


def read_as_labels(conversations: list[Conversation], out: Collector) -> None:
    for column, groups in unused_cells(conversations).items():
        if _PARENT.fullmatch(column):
            _refuse_trees(column, groups, out)
        _label_turns(column, [cell for group in groups for cell in group], out)
    for column in dict.fromkeys(key for each in conversations for key in each.rest or ()):
        _label_dialogs(column, conversations, out)


def _refuse_trees(column: str, groups: Cells, out: Collector) -> None:
    for cells in groups:
        answers: dict[str, Message] = {}
        for message, parent in cells:
            first = answers.setdefault(str(parent), message)
            if (first.row or first) is not (message.row or message):
                raise out.error(
                    message.where,
                    f"by {column}, two messages answer the same one, so this is a tree of replies; "
                    f"to read its rows as one line of talk, give --columns ignore={column}",
                )


def _is_label(column: str, values: list[Any]) -> bool:
    if not values or any(isinstance(value, list | dict) for value in values):
        return False
    distinct = set(map(read_name, values))
    if LABEL.fullmatch(column):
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
