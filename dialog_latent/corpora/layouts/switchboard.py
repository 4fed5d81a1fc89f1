"""Switchboard, as Zhao et al. (2017) and the Switchboard Dialog Act corpus (SwDA) hold it."""

import re
from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Any

from dialog_latent.corpora.layouts.collector import Collector, RawTurn

_SWDA_COLUMNS = {"conversation_no", "caller", "utterance_index", "text"}
_START_OF_DIALOG = "<d>"
_NOT_SPEECH = re.compile(r"\*.*|<+[^<>]*>+|\{[A-Z]\b")
_WORD = re.compile(r"[a-z0-9']+(?:[-&][a-z0-9']+)*-?")


def read_zhao(record: dict[str, Any], where: str, out: Collector) -> None:
    """A conversation, or with `responses` a context that has several references."""
    out.corpus = "switchboard"
    turns = [(text, speaker) for speaker, text in _heads(record["utts"], "speaker", where, out)]
    # Some references keep the bracket of a list label: ") okay".
    references = [
        (text.removeprefix(") "), str(record.get("speaker", "")))
        for _, text in _heads(record.get("responses", []), "act", where, out)
    ]
    turns = [turn for turn in turns if turn[0] != _START_OF_DIALOG]
    if references and not turns:
        out.counts["contexts with no turn dropped"] += 1
    else:
        out.add(where, turns, references)


def _heads(items: Any, first: str, where: str, out: Collector) -> list[tuple[str, str]]:
    match items:
        case list() if all(_starts_with_two_strings(item) for item in items):
            return [(item[0], item[1]) for item in items]
    raise out.error(where, f"expected a list of [{first}, text, ...] for each utterance")


def _starts_with_two_strings(item: Any) -> bool:
    return isinstance(item, list) and [type(part) for part in item[:2]] == [str, str]


def is_swda(columns: Collection[str]) -> bool:
    return _SWDA_COLUMNS.issubset(columns)


def read_swda(rows: Iterable[tuple[str, dict[str, str]]], out: Collector) -> None:
    out.layout, out.corpus = "SwDA, without its markup", "switchboard"
    for _, group in groupby(rows, key=lambda row: row[1]["conversation_no"]):
        conversation = list(group)
        turns: list[RawTurn] = []
        for _, row in conversation:
            if text := clean_swda(row["text"]):
                turns.append((text, row["caller"]))
            else:
                out.counts["SwDA rows with no words dropped"] += 1
        out.add(conversation[0][0], turns)


def clean_swda(text: str) -> str:
    return " ".join(_WORD.findall(_NOT_SPEECH.sub(" ", text).lower()))
