"""What a score was measured on, and how: two scores compare only if this matches."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.pretrained import short_name
from dialog_latent.scoring.scorer import DEFAULT_PRETRAINED_LM, Scorer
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
    """`name:value` fields joined by `|`. A model is named only if a `computed` metric used it."""
    keys = scorer.keys if computed is None else computed
    counts = {max(len(exchange.responses), 1) for exchange in exchanges} or {0}
    end = "+end" if scorer.bleu_end_token else ""
    fields = {
        "data": data_digest(exchanges, scorer.cleaning),
        "contexts": len(exchanges),
        "replies": min(counts) if len(counts) == 1 else f"{min(counts)}-{max(counts)}",
        "cleaning": scorer.cleaning,
        "paper_bleu": f"{scorer.bleu_order}-gram{end}+method7",
        "bleu": "4-gram+exp",
    }
    if scorer.language_model and "ppl" in keys:
        fields["ppl"] = scorer.language_model.signature
    models = {
        "relevance": scorer.encoder,
        "lm_ppl": scorer.pretrained_lm or DEFAULT_PRETRAINED_LM,
        "embedding": scorer.word_vectors,
    }
    for family, model in models.items():
        if model and any(key.startswith(family) for key in keys):
            fields[family] = short_name(model)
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
        if name not in OF_THE_SYSTEM and theirs.get(name, value) != value
    ]


def in_canonical_order(exchanges: Sequence[Exchange], cleaning: str) -> list[Exchange]:
    """The same order for every system on the same test data, however its lines were ordered."""
    return sorted(exchanges, key=lambda each: (_example(each, cleaning), list(each.responses)))


def data_digest(exchanges: Sequence[Exchange], cleaning: str) -> str:
    examples = sorted(_example(exchange, cleaning) for exchange in exchanges)
    return hashlib.sha256(json.dumps(examples).encode()).hexdigest()[:10]


def _example(exchange: Exchange, cleaning: str) -> list[str]:
    """What identifies a test example: its cleaned query and references, not earlier turns."""
    tokenize = get_cleaning(cleaning).tokenize
    return [" ".join(tokenize(text)) for text in (*exchange.context[-1:], *exchange.references)]
