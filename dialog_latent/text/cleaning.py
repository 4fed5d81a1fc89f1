"""Text to the lower-cased tokens that models and metrics see, and back."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dialog_latent.errors import UserError
from dialog_latent.text import readable

_SYMBOL = re.compile(r"[^\w\s?.,]")
# The look-behind changes no match; it keeps a long run of letters from taking quadratic time.
_NUMBER = re.compile(r"(?:(?<![a-z])|(?<=\d[a-z]))[a-z]*\d+.?\d*%?")
_DIGIT = re.compile(r"\d")
_NOT_PLAIN = re.compile(r"[^a-z ?.,]")
_WORDPUNCT_TOKEN = re.compile(r"\w+|[^\w\s]+")


@dataclass(frozen=True)
class Cleaning:
    name: str
    tokenize: Callable[[str], list[str]]
    """Lower-cased tokens, none of which holds whitespace."""
    detokenize: Callable[[Sequence[str]], str]
    """Text that tokenizes to the same tokens."""


def paper_clean(text: str) -> str:
    """The cleaning of DailyDialog in Khan et al. (2020), quirks included."""
    text = _SYMBOL.sub("", text.strip().lower()).strip()
    return _NUMBER.sub(" NUM ", text) if _DIGIT.search(text) else text


def _paper_tokens(text: str) -> list[str]:
    if _NOT_PLAIN.search(text):  # A model's own replies need no cleaning.
        text = paper_clean(text).lower()
    return text.replace("?", " ? ").replace(".", " . ").replace(",", " , ").split()


def _wordpunct_tokens(text: str) -> list[str]:
    return _WORDPUNCT_TOKEN.findall(text.lower())


def _readable_tokens(text: str) -> list[str]:
    return readable.split(text.lower())


CLEANINGS = {
    cleaning.name: cleaning
    for cleaning in (
        Cleaning("paper", _paper_tokens, " ".join),
        Cleaning("wordpunct", _wordpunct_tokens, " ".join),
        Cleaning("readable", _readable_tokens, readable.join),
    )
}


def get_cleaning(name: str) -> Cleaning:
    if name not in CLEANINGS:
        raise UserError(f"unknown cleaning {name!r}: choose from {', '.join(CLEANINGS)}")
    return CLEANINGS[name]
