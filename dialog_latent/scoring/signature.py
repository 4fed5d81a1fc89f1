"""What a score was measured on, and how: two scores compare only if this matches."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.metric import Sample
from dialog_latent.scoring.scorer import Scorer
from dialog_latent.text.cleaning import get_cleaning
from dialog_latent.version import __version__

UNKNOWN = "unknown"
OF_THE_SYSTEM = ("decoding", "seed")
"""These say how replies were made, not how they were scored."""


def signature(
    scorer: Scorer,
    exchanges: Sequence[Exchange],
    settings: Mapping[str, Any] | None = None,
    computed: Collection[str] | None = None,
) -> str:
    """`name:value` fields joined by `|`. A metric has its part only if it was `computed`."""
    keys = set(scorer.keys if computed is None else computed)
    fields = {
        "data": data_digest(exchanges, scorer.cleaning),
        "contexts": len(exchanges),
        "replies": _reply_counts(exchanges, scorer.cleaning),
        "cleaning": scorer.cleaning,
    }
    for name, metric, own_keys, sample in scorer.metrics(exchanges):
        parts = (metric.signature, _sample(sample, exchanges)) if keys & set(own_keys) else ()
        if any(parts):
            fields[name] = "+".join(filter(None, parts))
    for name in OF_THE_SYSTEM:
        value = (settings or {}).get(name)
        fields[name] = UNKNOWN if value is None else value
    fields["version"] = __version__
    return join(fields)


def join(fields: Mapping[str, Any]) -> str:
    return "|".join(f"{name}:{str(value).replace('|', '/')}" for name, value in fields.items())


def parse(text: str) -> dict[str, str]:
    return dict(field.partition(":")[::2] for field in text.split("|"))


def differences(first: str, second: str) -> list[str]:
    """The fields that keep two results from being ranked together."""
    ours, theirs = parse(first), parse(second)
    return [
        name
        for name, value in ours.items()
        if name not in (*OF_THE_SYSTEM, "version") and theirs.get(name, value) != value
    ]


def in_canonical_order(exchanges: Sequence[Exchange], cleaning: str) -> list[Exchange]:
    """The same order for every system on the same test data, however its lines were ordered.

    Lines with the same context and references keep their order, which alone pairs them.
    """

    def place(exchange: Exchange) -> tuple[list[str], ...]:
        return _example(exchange, cleaning), list(exchange.context)

    return sorted(exchanges, key=place)


def data_digest(exchanges: Sequence[Exchange], cleaning: str) -> str:
    return _digest(sorted(_example(exchange, cleaning) for exchange in exchanges))


def _example(exchange: Exchange, cleaning: str) -> list[str]:
    """What identifies a test example: its cleaned query and references, not earlier turns."""
    tokenize = get_cleaning(cleaning).tokenize
    texts = *(exchange.context[-1:] or [""]), *exchange.references
    return [" ".join(tokenize(text)) for text in texts]


def _reply_counts(exchanges: Sequence[Exchange], cleaning: str) -> str:
    """Where the counts vary, a digest says which context has how many."""
    counts = {max(len(each.responses), 1) for each in exchanges}
    if len(counts) < 2:
        return str(max(counts, default=0))
    ordered = [max(len(each.responses), 1) for each in in_canonical_order(exchanges, cleaning)]
    return f"{min(counts)}-{max(counts)}@{_digest(ordered)[:6]}"


def _sample(sample: Sample | None, exchanges: Sequence[Exchange]) -> str | None:
    if sample is not None and sample.contexts and sample.contexts < len(exchanges):
        return f"first-of-{sample.contexts}"
    if sample is not None and any(len(each.responses) > 1 for each in exchanges):
        return "first"
    return None


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:10]
