"""Turn numbers and times, as numbers to sort by."""

import math
import re
import unicodedata
import warnings
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import datetime, timezone

DAY = 24 * 3600
CLOCK = re.compile(
    r"\d{1,3}(?::\d\d(?::\d\d)?(?:[.,]\d+)?|(?=\s?[ap]\.?m))(?:\s?[ap]\.?m\.?)?"
    r"(?:\s?(?:Z|[A-Z]{2,3}T|UTC|[+-]\d\d:?\d\d))?",
    re.IGNORECASE,
)
"""A time with no date: of the day, or since a recording began."""
_ONLY_DAY = re.compile(r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}(?:[ T]00:00:00)?")
_NUMBER = re.compile(r"(?:[^\W\d]+[ #-]?|#)?(-?\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?)")
_DAY_AND_MONTH = re.compile(r"(?<![\d./:-])(\d{1,2})[./-](\d{1,2})[./-]\d{2,4}")
_LONGEST = 64


def readings(values: Collection[str]) -> list[dict[str, float]]:
    """Each value's number, or its time in seconds. One that is neither is left out.

    There are two readings if the dates do not tell whether the day or the month comes first.
    """
    dates = [match for value in values if (match := _DAY_AND_MONTH.search(value[:_LONGEST]))]
    if any(int(date[1]) > 12 for date in dates):
        orders = [True]
    elif not dates or any(int(date[2]) > 12 for date in dates):
        orders = [False]
    else:
        orders = [True, False]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of time zones that have only a name
        return [
            {value: key for value in values if (key := _read(value, day_first)) is not None}
            for day_first in orders
        ]


def day_and_clock(cells: Mapping[str, str]) -> tuple[str, ...]:
    """The two columns that together give a row's time, if it has them."""
    clocks = [column for column, cell in cells.items() if CLOCK.fullmatch(cell)]
    days = [c for c, cell in cells.items() if c == "date" or _ONLY_DAY.fullmatch(cell)]
    return (days[-1], clocks[0]) if days and clocks and days[-1] not in clocks else ()


def _read(value: str, day_first: bool) -> float | None:
    if len(value) > _LONGEST or not any(map(str.isdigit, value)):
        return None
    value = unicodedata.normalize("NFKC", value)
    if match := _NUMBER.fullmatch(value):
        digits = match[1].replace(",", ".")
        number = int(digits) if digits.isdecimal() else float(digits)
        return number if math.isfinite(number) else None
    with suppress(ValueError, OverflowError):
        return _seconds(datetime.fromisoformat(value))

    from dateutil import parser

    with suppress(ValueError, ArithmeticError):
        day_first = day_first and _DAY_AND_MONTH.search(value) is not None
        return _seconds(parser.parse(value, default=datetime(2000, 1, 1), dayfirst=day_first))
    return None


def _seconds(time: datetime) -> float:
    return (time if time.tzinfo else time.replace(tzinfo=timezone.utc)).timestamp()
