"""Which language a corpus is in."""

import heapq
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from dialog_latent.scoring.exchange import Exchange

ENGLISH = "en"
_PASSAGES, _TEXTS_IN_A_PASSAGE, _CHARACTERS_OF_A_TEXT = 15, 20, 200
_LIKE_ENGLISH = (ENGLISH, "pcm", "zxx")
"""Informal English is often taken for Nigerian Pidgin. The last code is for no language."""
_DOUBT = 0.002
"""A passage counts as English unless the chance that it is falls below this."""


def detect_language(texts: Iterable[str]) -> str:
    """The ISO 639 code of most of the texts, such as "de", whatever their order.

    Text that is too little to tell counts as English.
    """
    sample = heapq.nsmallest(_PASSAGES * _TEXTS_IN_A_PASSAGE, set(texts), key=_shuffled)
    votes: Counter[str] = Counter()
    for start in range(0, len(sample), _TEXTS_IN_A_PASSAGE):
        members = sample[start : start + _TEXTS_IN_A_PASSAGE]
        passage = " ".join(text[:_CHARACTERS_OF_A_TEXT] for text in members)
        chances = dict(_identifier().rank(passage))
        english = sum(chances.get(code, 0) for code in _LIKE_ENGLISH) >= _DOUBT
        votes[ENGLISH if english else max(chances, key=chances.__getitem__)] += len(members)
    return max(votes, key=votes.__getitem__, default=ENGLISH)


def language_of(exchanges: Sequence[Exchange]) -> str:
    """That of the test data, so that it is the same for every system; else that of the replies."""
    given = [text for each in exchanges for text in (*each.context[-1:], *each.references)]
    return detect_language(given or [text for each in exchanges for text in each.responses])


def _shuffled(text: str) -> tuple[int, str]:
    return zlib.crc32(text.encode(errors="replace")), text


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
