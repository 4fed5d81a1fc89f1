"""One way of writing text, so that letter case and tokenization cannot change a score."""

import re

_APOSTROPHES = str.maketrans("’‘", "''")
_REWRITES = [
    (re.compile(r" ?' ?(s|m|t|d|re|ve|ll)\b"), r"'\1"),
    (re.compile(r" (n't|[.,!?;:%)])"), r"\1"),
    (re.compile(r"([($]) "), r"\1"),
    (re.compile(r"(?<=[a-z]{2})([.!?,])(?=[a-z])"), r"\1 "),
]
_CAPITALS = re.compile(r"(?:^|(?<=[.!?] ))\w|\bi\b")


def standardize(text: str) -> str:
    """`i do n't KNOW , tom` becomes `I don't know, tom.`"""
    text = " ".join(text.lower().translate(_APOSTROPHES).split())
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    if text[-1:].isalnum():
        text += "."
    return _CAPITALS.sub(lambda match: match[0].upper(), text)
