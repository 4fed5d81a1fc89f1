"""Gives lower-cased `readable` tokens back the spelling they had in the training text."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from dialog_latent.text import readable

_SENTENCE_ENDS = frozenset(".!?。！？")


@dataclass(frozen=True)
class Casing:
    first: dict[str, str] = field(default_factory=dict)
    """Spellings at the start of a sentence, where they differ from what `capitalize` gives."""
    inside: dict[str, str] = field(default_factory=dict)
    """Spellings inside a sentence, where they are not lower case."""
    capitalize: bool = False
    """Whether most sentences start with a capital."""

    @classmethod
    def learn(cls, texts: Iterable[str]) -> "Casing":
        counts: Counter[tuple[str, bool]] = Counter()
        for text in texts:
            counts.update(_with_sentence_starts(readable.split(text)))

        first: dict[str, str] = {}
        inside: dict[str, str] = {}
        capitals = 0
        for (spelling, starts), count in counts.most_common():
            (first if starts else inside).setdefault(spelling.lower(), spelling)
            if starts:
                capitals += count * (spelling[0].isupper() - spelling[0].islower())
        for token, spelling in first.items():
            if spelling[1:] != token[1:]:  # "NA", "iPhone"
                inside.setdefault(token, spelling)

        plain = cls({}, {token: s for token, s in inside.items() if s != token}, capitals > 0)
        unusual = {token: s for token, s in first.items() if s != plain._spell(token, True)}
        return cls(unusual, plain.inside, plain.capitalize)

    def extended(self, earlier: "Casing", known: Container[str]) -> "Casing":
        """With an earlier corpus's spellings of the words that are not `known` to this one."""
        kept = {token: each for token, each in earlier.inside.items() if token not in known}
        return replace(self, inside=kept | self.inside)

    def restore(self, tokens: Sequence[str]) -> list[str]:
        return [self._spell(token, starts) for token, starts in _with_sentence_starts(tokens)]

    def to_json(self) -> dict[str, Any]:
        """Sorted, because the order in which words were met would spell out their sentences."""
        first, inside = (dict(sorted(table.items())) for table in (self.first, self.inside))
        return {"first": first, "inside": inside, "capitalize": self.capitalize}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Casing":
        return cls(**data)

    def _spell(self, token: str, starts: bool) -> str:
        if starts and token in self.first:
            return self.first[token]
        spelling = self.inside.get(token, token)
        if starts and self.capitalize and spelling == token:
            capitalized = token.capitalize()
            return capitalized if capitalized.lower() == token else token
        return spelling


def _with_sentence_starts(tokens: Iterable[str]) -> Iterator[tuple[str, bool]]:
    starts = True
    for token in tokens:
        yield token, starts
        starts = token in _SENTENCE_ENDS or (starts and not token[:1].isalnum())
