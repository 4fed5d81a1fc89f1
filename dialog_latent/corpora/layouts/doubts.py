"""Refuses a file in which an unused column could change what is read."""

import re
from collections import Counter
from itertools import groupby, pairwise

from dialog_latent.corpora.layouts import times
from dialog_latent.corpora.layouts.cells import is_prose, read_name
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.messages import Conversation, Message
from dialog_latent.corpora.layouts.unused import LABEL, Cells, unused_cells

_PROMPTS = ("system", "system_prompt")
_DESCRIPTION = re.compile(
    r"system|title|subject|summary|description|name|scenario|goal|narrative|note|comment"
)
"""Sentences about a dialog, which nobody in it says."""
_GROUP = re.compile(
    r"(?:conv|conversation|dialog|dialogue|chat|thread|session|ticket|case|call|issue|scene)"
    r"(?:_?(?:id|uuid|key|ref|no|nr|num|number))?"
)
_ORDER = re.compile(
    r"(?:^|_)(?:order|position|index|idx|step|no|nr|num|number)$|^(?:message|msg)_id$"
)
_DATE = re.compile(
    r"\d[-/.:]\d+[-/.:]\d|\d:\d\d|\b(?:\d\d? \w{3,9}|\w{3,9}\.? \d\d?),? \d{4}$"
    r"|^1\d{9}(?:\d{3}|\.\d+)?$"
)


def check_columns(
    conversations: list[Conversation], grouping: tuple[str, ...] | None, out: Collector
) -> None:
    """`grouping` is the columns by which rows were gathered, or None if no rows were."""
    has_speakers = any(len({m.speaker for m in each.messages}) > 1 for each in conversations)
    in_pairs = any(m.row for each in conversations for m in each.messages + each.references)
    for column, groups in unused_cells(conversations).items():
        if LABEL.fullmatch(column) or (in_pairs and column in _PROMPTS):
            continue
        if grouping:
            could_group = _GROUP.fullmatch(column) and _could_divide(groups, in_pairs)
        else:
            could_group = grouping is not None and _could_group(groups)
        where = groups[0][0][0].where
        if could_group:
            _refuse(column, "conversation", where, out, grouping or ())
        if _could_be_speech(groups, in_pairs):
            _refuse(column, "reply" if in_pairs else "text", where, out)
        if not has_speakers and not in_pairs and _could_be_speakers(groups):
            _refuse(column, "speaker", where, out)
    for column in dict.fromkeys(key for each in conversations for key in each.rest or ()):
        holders = [each for each in conversations if column in (each.rest or ())]
        if _could_be_reply(column, holders):
            _refuse(column, "reply", holders[0].where, out)


def check_order(conversations: list[Conversation], out: Collector) -> None:
    """Once messages are in order, no column should tell another among those that tied."""
    for column, groups in unused_cells(conversations).items():
        if not LABEL.fullmatch(column):
            for field, keys in [("time", _times(groups)), ("turn", _numbers(column, groups))]:
                if keys and _reorders_ties(groups, keys):
                    _refuse(column, field, groups[0][0][0].where, out)


def _refuse(
    column: str, field: str, where: str, out: Collector, beside: tuple[str, ...] = ()
) -> None:
    if field not in out.columns:
        what = {"reply": "speech", "text": "speech", "turn": "the order of turns"}.get(field)
        raise out.error(
            where,
            f"the column {column!r} could hold {what or f'the {field}'}; say so with --columns "
            f"{field}={'+'.join((*beside, column))}, or pass it over with --columns "
            f"ignore={column}",
        )


def _names(groups: Cells) -> list[list[str]]:
    return [[read_name(v) for _, v in group if not isinstance(v, list)] for group in groups]


def _could_group(groups: Cells) -> bool:
    """Whether its values recur, as a ticket's or a scene's do, and are not just the speaker's."""
    cells = [(message.speaker, read_name(value)) for group in groups for message, value in group]
    values = [value for _, value in cells]
    is_speakers = len(set(cells)) == len(set(values)) == len(dict(cells))
    return not is_speakers and len(set(values)) > 1 and 2 * len(set(values)) <= len(values) + 1


def _could_divide(groups: Cells, in_pairs: bool) -> bool:
    """Whether it parts what was taken for one conversation, as tickets part a channel."""
    if in_pairs:
        return any(len(set(group)) > 1 for group in _names(groups))
    return any(_could_group([group]) for group in groups)


def _could_be_speech(groups: Cells, in_pairs: bool) -> bool:
    """A ticket's subject is the same on every row, and a rendered prompt repeats its message."""
    if not in_pairs and not any(len(set(group)) > 1 for group in _names(groups)):
        groups = [group for group in groups if not group[0][0].text.strip()]
    cells = [cell for group in groups[:200] for cell in group[:200]]
    return is_prose(
        "-" if isinstance(value, str) and m.text and m.text in value else value
        for m, value in cells
    )


def _could_be_reply(column: str, conversations: list[Conversation]) -> bool:
    """Whether a column beside the turns holds sentences that they do not."""
    if LABEL.fullmatch(column) or _DESCRIPTION.search(column):
        return False
    values = []
    for each in conversations[:200]:
        if isinstance(value := (each.rest or {})[column], str):
            texts = [m.text.strip() for m in each.messages + each.references]
            is_copy = value.strip() in texts or all(text in value for text in texts)
            values.append("-" if is_copy else value)
    return is_prose(values)


def _could_be_speakers(groups: Cells) -> bool:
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


def _times(groups: Cells) -> dict[str, float]:
    values = {value for group in _names(groups) if len(set(group)) > 1 for value in group}
    return times.readings(values)[0] if values and all(map(_DATE.search, values)) else {}


def _numbers(column: str, groups: Cells) -> dict[str, float]:
    """Its numbers, if it has an order's name, counts up or only falls."""
    values = [group for group in _names(groups) if len(group) > 1]
    if not values or not all(v.isdecimal() and len(v) < 30 for group in values for v in group):
        return {}
    numbers = [list(map(int, group)) for group in values]
    counts = all(sorted(each) == list(range(min(each), min(each) + len(each))) for each in numbers)
    falls = all(a > b for each in numbers for a, b in pairwise(each))
    named = _ORDER.search(column) is not None and all(len(set(n)) > 1 for n in numbers)
    return {v: int(v) for group in values for v in group} if named or counts or falls else {}


def _reorders_ties(groups: Cells, keys: dict[str, float]) -> bool:
    """Whether sorting by `keys` would move messages, but only among those of one place."""
    moves = False
    for group in groups:
        cells = [(m, keys[name]) for m, value in group if (name := read_name(value)) in keys]
        ties = [[key for _, key in tie] for _, tie in groupby(cells, lambda c: _place(c[0]))]
        if any(max(earlier) > min(later) for earlier, later in pairwise(ties)):
            return False
        moves = moves or any(tie != sorted(tie) for tie in ties)
    return moves


def _place(message: Message) -> tuple[str, ...]:
    return tuple(v for v in (message.turn, message.time) if not times.CLOCK.fullmatch(v))
