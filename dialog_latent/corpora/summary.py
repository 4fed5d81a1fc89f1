"""Counts, lengths and overlap of a corpus's splits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dialog_latent.corpora.dialog import Dialog, pairs, utterances
from dialog_latent.corpora.overlap.seen import SeenText, pair_texts
from dialog_latent.text.cleaning import get_cleaning

COUNTS = ("dialogs", "utterances", "pairs")


def summarize(splits: dict[str, list[Dialog]]) -> dict[str, Any]:
    """Total counts, and each split's detail under `splits`. Overlap is with train."""
    details = {split: _describe(dialogs) for split, dialogs in splits.items()}
    if "train" in splits and len(splits) > 1:
        seen = SeenText.from_dialogs(splits["train"], near=True)
        train_pairs = set(map(pair_texts, pairs(splits["train"])))
        for split in splits.keys() - {"train"}:
            details[split]["overlap"] = _overlap(splits[split], seen, train_pairs)
    totals = {count: sum(detail[count] for detail in details.values()) for count in COUNTS}
    return {**totals, "splits": details}


def _describe(dialogs: list[Dialog]) -> dict[str, Any]:
    tokenize = get_cleaning("readable").tokenize
    vocabulary: set[str] = set()
    lengths = []
    for tokens in map(tokenize, utterances(dialogs)):
        vocabulary.update(tokens)
        lengths.append(len(tokens))
    return {
        "dialogs": len(dialogs),
        "utterances": len(lengths),
        "pairs": sum(1 for _ in pairs(dialogs)),
        "repeated_dialogs": len(dialogs) - len({tuple(utterances([d])) for d in dialogs}),
        "vocabulary": len(vocabulary),
        "turns_per_dialog": _spread([len(dialog.turns) for dialog in dialogs]),
        "tokens_per_utterance": _spread(lengths),
    }


def _spread(values: Sequence[int]) -> dict[str, float]:
    median, high = np.percentile(values, [50, 95], method="inverted_cdf").tolist()
    mean = round(sum(values) / len(values), 2)
    return {"mean": mean, "median": median, "p95": high, "max": max(values)}


def _overlap(
    dialogs: list[Dialog], seen: SeenText, train_pairs: set[tuple[str, str]]
) -> dict[str, int]:
    found = [(seen.holds_exactly(pair), seen.holds_nearly(pair)) for pair in pairs(dialogs)]
    return {
        "identical": sum(pair_texts(pair) in train_pairs for pair in pairs(dialogs)),
        "exact": sum(exact for exact, _ in found),
        "near": sum(near for _, near in found),
        "kept": sum(not exact for exact, _ in found),
        "kept_without_near": found.count((False, False)),
    }
