"""Lower-cased tokens that still spell their text exactly.

Where a token's case or spacing is not the usual one, a mark comes before it. So a word has one id
however it is written, and only a model's weights know which spelling goes where.
"""

from collections.abc import Callable, Sequence

import regex

from dialog_latent.text import readable
from dialog_latent.text.casing import Casing
from dialog_latent.text.details import PLACEHOLDER

SPECIAL = regex.compile(rf"({PLACEHOLDER}|<(?i:unk)>)")
"""What is one token under every cleaning."""

_CASES: dict[str, Callable[[str], str]] = {
    "<lower>": str.lower,
    "<capital>": str.capitalize,
    "<upper>": str.upper,
}
_SPACE, _NO_SPACE = "<space>", "<nospace>"
MARKS = frozenset([*_CASES, _SPACE, _NO_SPACE])


def split(text: str, casing: Casing) -> list[str]:
    written, spaces = [], []
    for word in readable.normalize(text).split():
        for place, token in enumerate(split_around_specials(word, readable.split_word)):
            written.append(token)
            spaces.append(place == 0 and len(written) > 1)
    tokens = [token.lower() for token in written]
    usual_spellings, usual_spaces = _usual(tokens, casing)
    marked = []
    for place, token in enumerate(tokens):
        if spaces[place] != usual_spaces[place]:
            marked.append(_SPACE if spaces[place] else _NO_SPACE)
        if written[place] != usual_spellings[place] and not _is_special(token):
            marked += [mark for mark, case in _CASES.items() if case(token) == written[place]][:1]
        marked.append(token)
    return marked


def join(marked: Sequence[str], casing: Casing) -> str:
    """Tokens without marks get their usual case and spacing."""
    tokens: list[str] = []
    marks: list[list[str]] = [[]]
    for token in marked:
        if token in MARKS:
            marks[-1].append(token)
        else:
            tokens.append(token)
            marks.append([])
    parts = []
    for token, own, spelling, space in zip(tokens, marks, *_usual(tokens, casing), strict=False):
        for mark in own:
            if mark not in _CASES:
                space = mark == _SPACE
            elif not _is_special(token):
                spelling = _CASES[mark](token)
        parts.append(" " * space + spelling)
    return "".join(parts).strip()


def split_around_specials(text: str, split: Callable[[str], Sequence[str]]) -> Sequence[str]:
    if "<" not in text:
        return split(text)
    parts = enumerate(SPECIAL.split(text))
    return [token for number, part in parts for token in ([part] if number % 2 else split(part))]


def _usual(tokens: Sequence[str], casing: Casing) -> tuple[list[str], list[bool]]:
    """Each token's spelling, and whether a space comes before it. Special ones count as numbers."""
    plain = ["0" if _is_special(token) else token for token in tokens]
    spellings = zip(tokens, casing.restore(plain), strict=True)
    return [t if _is_special(t) else spelt for t, spelt in spellings], readable.spaces(plain)


def _is_special(token: str) -> bool:
    return len(token) > 1 and token[0] == "<" and token[-1] == ">"
