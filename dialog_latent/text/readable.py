"""Tokens that keep apostrophes, numbers and every script, and their joining with normal spacing.

Both directions keep case as it is.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[a-z[[\p{{L}}\p{{M}}\p{{N}}_\u200c\u200d]--[{_UNSPACED}]]]"
_SPACE = r"\s\p{Cc}\u200b\ufeff"
_MARK = r"[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]"

_TOKEN = regex.compile(
    rf"""
      (?i:https?://|www\.) [A-Za-z0-9_./?=&%\#~+:\-]* [A-Za-z0-9/]
    | [A-Za-z] (?:\.[A-Za-z](?!{_LETTER}|['\-]{_LETTER}))+       # p.m, U.S.A
    | {_LETTER}++
      (?: [\-'/&]{_LETTER}++ | (?<=\d)[.,:]\d{_LETTER}*+ )*+     # I'm, e-mail, 3.5, 7:30
      (?: (?:\.{_LETTER}++){{0,3}} @ {_LETTER}++ (?:[.\-]{_LETTER}++)+ )?
    | \p{{Regional_Indicator}}{{2}}                              # a flag
    | [^{_SPACE}] {_MARK}* (?:\u200d\p{{Extended_Pictographic}}{_MARK}*)*
    """,
    regex.VERBOSE | regex.VERSION1,
)
# DailyDialog writes "I ’ m" and "don ’ t".
_LOOSE_APOSTROPHE = regex.compile(
    rf"""
    (?<={_LETTER}) [{_SPACE}]*+ ' [{_SPACE}]*+
    (?= (?i: [stmd] | ll | re | ve | (?<=\b[o][{_SPACE}']+)clock | (?<=\bma[{_SPACE}']+)am )
        (?![\-/&]?{_LETTER}) )
    """,
    regex.VERBOSE | regex.VERSION1,
)
_CURLY_APOSTROPHE = regex.compile("[‘’ʼ]")
_WIDE = regex.compile(rf"[{_UNSPACED}\u3001-\u303f\uff01-\uff0f\uff1a-\uff1f]")

_OPENERS = frozenset("([{“«¿¡$£€¥#@（「『")
_CLOSERS = frozenset(".,!?;:%)]}”»…。，、！？；：）」』،؛؟।")
_QUOTES = frozenset("'\"")


def normalize(text: str) -> str:
    """With composed characters, and straight apostrophes that touch their words."""
    if not text.isascii():
        text = _CURLY_APOSTROPHE.sub("'", unicodedata.normalize("NFC", text))
    return _LOOSE_APOSTROPHE.sub("'", text) if "'" in text else text


def split(text: str) -> list[str]:
    return list(chain.from_iterable(map(split_word, normalize(text).split())))


@lru_cache(maxsize=1 << 17)
def split_word(word: str) -> tuple[str, ...]:
    """The tokens of normalized text without spaces."""
    return tuple(_TOKEN.findall(word))


def join(tokens: Sequence[str]) -> str:
    return "".join(" " * space + token for space, token in zip(spaces(tokens), tokens, strict=True))


def spaces(tokens: Sequence[str]) -> list[bool]:
    """Whether each token usually has a space before it."""
    spaced: list[bool] = []
    open_quotes: set[str] = set()
    last_apostrophe = max((place for place, token in enumerate(tokens) if token == "'"), default=0)
    previous, after_opener = "", False
    for index, token in enumerate(tokens):
        opens, closes = token in _OPENERS, token in _CLOSERS
        if token in _QUOTES:
            # A lone apostrophe after a word, as in "my parents' house", opens nothing.
            opens = token not in open_quotes and (
                index < last_apostrophe or token == '"' or not previous
            )
            closes = not opens
            (open_quotes.add if opens else open_quotes.discard)(token)
        spaced.append(bool(previous) and not _touch(previous, token, after_opener or closes))
        previous, after_opener = token, opens
    return spaced


@lru_cache(maxsize=1 << 16)
def _touch(left: str, right: str, punctuated: bool) -> bool:
    """Whether two tokens are written without a space, and can still be told apart then."""
    wanted = punctuated or bool(_WIDE.match(left) and _WIDE.match(right))
    return wanted and split(left + right) == [left, right]
