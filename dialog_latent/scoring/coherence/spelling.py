"""One way of writing text, so that letter case and tokenization cannot change a score."""

import re
from functools import lru_cache

from dialog_latent.text import readable

_CAPITALS = re.compile(r"(?:^|(?<=[.!?] ))\w|\bi\b")


@lru_cache(maxsize=1 << 16)
def standardize(text: str) -> str:
    """`i do n't KNOW , tom` becomes `I don't know, tom.`"""
    text = readable.join(readable.split(text.lower())).replace(" n't", "n't")
    if text[-1:].isalnum():
        text += "."
    return _CAPITALS.sub(lambda match: match[0].upper(), text)


def words(text: str) -> list[str]:
    """In lower case and without punctuation. In unspaced scripts, each character is a word."""
    return [token for token in readable.split(text.lower()) if token[0].isalnum()]
