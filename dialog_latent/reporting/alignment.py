"""Lining up several systems' replies to the same test pairs, so that they are scored one way."""

from collections import Counter
from collections.abc import Iterable, Sequence

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.text.cleaning import get_cleaning

COARSEST_FIRST = ("paper", "wordpunct", "readable")

Pair = tuple[str, ...]


def common_cleaning(names: Iterable[str]) -> str:
    """The coarsest: a model cannot be blamed for lacking what its cleaning took from its data."""
    names = sorted(names)
    return next((name for name in COARSEST_FIRST if name in names), names[0])


def pairs_of(exchanges: Sequence[Exchange]) -> tuple[Pair, ...]:
    """Equal for all systems on one test set, whatever their cleaning and their order of lines."""
    return tuple(sorted(map(_pair, exchanges)))


def with_same_contexts(systems: Sequence[Sequence[Exchange]]) -> list[list[Exchange]]:
    """A file holds only the turns that its model read. Each gets the most that any of them has."""
    ordered = [sorted(exchanges, key=_order) for exchanges in systems]
    for index, row in enumerate(zip(*ordered, strict=True)):
        histories = Counter(tuple(each.context[:-1]) for each in row)
        history = max(histories, key=lambda turns: (len(turns), histories[turns], turns))
        for exchanges, each in zip(ordered, row, strict=True):
            exchanges[index] = each._replace(context=[*history, *each.context[-1:]])
    return ordered


def with_same_reply_counts(systems: Sequence[Sequence[Exchange]]) -> list[list[Exchange]]:
    """More replies raise the best of them, and lower diversity. The systems are in one order."""
    rows = zip(*systems, strict=True)
    counts = [max(1, min(len(each.responses) for each in row)) for row in rows]
    return [
        [
            each._replace(responses=each.responses[:count])
            for each, count in zip(exchanges, counts, strict=True)
        ]
        for exchanges in systems
    ]


def on_shared_pairs(systems: Sequence[Sequence[Exchange]]) -> list[list[Exchange]]:
    """Without the test pairs that any of the systems lacks. All must spell the pairs alike."""
    pairs = [list(map(_as_written, exchanges)) for exchanges in systems]
    shared = Counter(pairs[0])
    for own in pairs[1:]:
        shared &= Counter(own)
    result: list[list[Exchange]] = []
    for exchanges, own in zip(systems, pairs, strict=True):
        left = shared.copy()
        result.append([])
        for exchange, pair in zip(exchanges, own, strict=True):
            left[pair] -= 1
            if left[pair] >= 0:
                result[-1].append(exchange)
    return result


def _as_written(exchange: Exchange) -> Pair:
    return *exchange.context[-1:], *exchange.references


def _pair(exchange: Exchange) -> Pair:
    tokenize = get_cleaning(COARSEST_FIRST[0]).tokenize
    return tuple(filter(None, (" ".join(tokenize(text)) for text in _as_written(exchange))))


def _order(exchange: Exchange) -> tuple[Pair, ...]:
    """Latest turn first, so that the order is the same wherever a context was cut."""
    return _pair(exchange), _as_written(exchange), tuple(reversed(exchange.context))
