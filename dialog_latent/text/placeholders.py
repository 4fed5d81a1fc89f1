"""Entity templates (Zhao et al. 2017): a conversation's details as typed, numbered placeholders."""

from collections import Counter
from collections.abc import Iterable

import regex

from dialog_latent.text.details import PLACEHOLDER, find_details

_PLACEHOLDER = regex.compile(PLACEHOLDER)
_BROKEN = regex.compile(r"(?i)< ?(?:email|phone|id) ?_|_ ?\d+ ?>")
_SEPARATORS = regex.compile(r"[\s()+./\p{Pd}]")


class Placeholders:
    """Those of one conversation. Each kind is numbered from 1, in order of appearance."""

    def __init__(self) -> None:
        self._placeholders: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def mask(self, text: str) -> str:
        """The text with a placeholder for each detail. A detail keeps its number throughout."""
        parts: list[str] = []
        done = 0
        for kind, start, end in find_details(text):
            key = _key(text[start:end])
            if key not in self._placeholders:
                self._counts[kind] += 1
                self._placeholders[key] = f"<{kind}_{self._counts[kind]}>"
            parts += text[done:start], self._placeholders[key]
            done = end
        return "".join(parts) + text[done:]

    def values(self, texts: Iterable[str]) -> dict[str, str]:
        """What the placeholders of these texts, which have been masked, stand for."""
        details = [text[start:end] for text in texts for _, start, end in find_details(text)]
        return {self._placeholders[_key(detail)]: detail for detail in reversed(details)}


def fill(reply: str, values: dict[str, str]) -> str | None:
    """The reply with its placeholders filled. None if one has no value, or if it spells out a
    detail that is not among the values, which would be invented or somebody else's.
    """
    if _BROKEN.search(_PLACEHOLDER.sub("", reply)):
        return None
    if not values.keys() >= set(_PLACEHOLDER.findall(reply)):
        return None
    filled = _PLACEHOLDER.sub(lambda match: values[match[0]], reply)
    known = set(map(_key, values.values()))
    details = (filled[start:end] for _, start, end in find_details(filled))
    return filled if known.issuperset(map(_key, details)) else None


def _key(detail: str) -> str:
    """The same however a number is punctuated."""
    return detail.casefold() if "@" in detail else _SEPARATORS.sub("", detail.casefold())
