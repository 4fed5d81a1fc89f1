"""Finds e-mail addresses, phone numbers and long identifiers, in any script."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

PLACEHOLDER = r"<(?:email|phone|id)_[0-9]{1,6}>"

# Letters of scripts without spaces are left out: they would join a detail to its whole sentence.
_WORD = r"\p{Latin}\p{Cyrillic}\p{Greek}\p{M}\d"
_GAP = r"[ \u00a0\u202f./\u2010-\u2015\-]"
_NEXT_GROUP = (
    rf"(?: \ ?\(\d{{1,5}}\){_GAP}? | \ -\ (?=\d{{3}}) | {_GAP} ) \d++ (?!:\d|%|[a-df-wyz])"
)
_EXTENSION = r"(?: \ ?(?:x|ext\.?\ ?)\d{1,5} )"
_CANDIDATE = regex.compile(
    rf"""
      (?P<placeholder> {PLACEHOLDER} )
    | (?<![{_WORD}]) (?:
        (?P<email> [{_WORD}][{_WORD}._%+'\-]{{0,63}} [@＠] [{_WORD}\-]++ (?:\.[{_WORD}\-]++)++ )
      | (?P<date> (?: (?:19|20)\d\d (?P<gap>[./\-]) [01]?\d (?P=gap) [0-3]?\d
                    | [0-3]?\d (?P<gap>[./\-]) [0-3]?\d (?P=gap) (?:(?:19|20)\d\d|\d\d) )
                  (?![./\-]?\d) (?:T[\d:.]++Z?)? (?![{_WORD}]) )
      | (?P<account> [A-Z]{{2}}\d\d (?:\ [A-Z\d]{{4}}){{3,7}} (?:\ \d{{1,3}})? (?![{_WORD}]) )
      | (?P<digits> [1-9]\d{{4,}}+ (?=\ \d{{1,2}}(?!\d)) )          # 70311 2 weeks ago
      | (?P<digits> (?:\+\ ?)? (?:\(\+?\d{{1,5}}\)\ ?)? \d++ (?:{_NEXT_GROUP}){{0,8}}+ )
        {_EXTENSION}? (?![{_WORD}]|[_\-][A-Z\d])
      | (?P<code> [A-Za-z\d]++ (?:[_\-][A-Za-z\d]++)*+ )
    )
    """,
    regex.VERBOSE,
)
_MAY_HOLD_ONE = regex.compile(r"[\d@＠]")
_DIGITS = regex.compile(r"\d+")
_AMOUNT = regex.compile(r"\d{1,5}\.\d{1,2}|0\.\d+|[1-9]\d{0,2}(?:([ .\u00a0\u202f])000)+")
_RANGE = regex.compile(r"(?:19|20)\d\d ?[/\-–] ?(?:19|20)?\d\d|\d{1,3}0 ?[\-–] ?\d{1,2}00")
_CURRENCY = regex.compile(r"\p{Sc} ?$")
_MEASURE = regex.compile(r"\d{1,4}[a-zA-Z]{0,4}(?:[\-x]\d{1,4}[a-zA-Z]{1,4})?(?:-[a-z]+)*")
_CAPITAL_CODE = regex.compile(r"(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{6}")
_MIXED_CODE = regex.compile(r"(?=[a-z\d]{6})[a-z]*\d+[a-z]+\d", regex.IGNORECASE)


class Detail(NamedTuple):
    kind: str
    """`email`, `phone` or `id`."""
    start: int
    end: int


def find_details(text: str) -> Iterator[Detail]:
    """In order. Dates, times, prices, years and short numbers are not details."""
    if _MAY_HOLD_ONE.search(text):
        for match in _CANDIDATE.finditer(text):
            before = text[max(0, match.start() - 2) : match.start()]
            if kind := _kind(match, before):
                yield Detail(kind, *match.span())


def _kind(match: regex.Match[str], before: str) -> str | None:
    if match["placeholder"]:
        return match[0][1:].partition("_")[0]
    if match["email"]:
        return "email"
    if match["digits"]:
        return _kind_of_number(match["digits"], before)
    return "id" if match["account"] or (match["code"] and _is_code(match[0])) else None


def _kind_of_number(number: str, before: str) -> str | None:
    sizes = [len(run) for run in _DIGITS.findall(number)]
    if _CURRENCY.search(before) or _AMOUNT.fullmatch(number) or _RANGE.fullmatch(number):
        return None
    is_dialled = number[0] in "+(0" or len(sizes) > 1
    if is_dialled and 7 <= sum(sizes) <= 15 and not before.endswith("#"):
        return "phone"
    return "id" if max(sizes) >= (4 if before.endswith("#") else 5) or sum(sizes) >= 7 else None


def _is_code(word: str) -> bool:
    digits = sum(map(str.isdigit, word))
    if _MEASURE.fullmatch(word) and not _CAPITAL_CODE.search(word):  # 1080p, 1990s, 9am-5pm
        return False
    return digits >= 4 or bool(_CAPITAL_CODE.search(word) or _MIXED_CODE.search(word))
