"""Switchboard, as Zhao et al. (2017) and the Switchboard Dialog Act corpus (SwDA) hold it."""

import re
from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Any

from dialog_latent.corpora.layouts.collector import Collector, tidy
from dialog_latent.corpora.layouts.messages import Conversation, Message

_SWDA_COLUMNS = {"conversation_no", "caller", "utterance_index", "text"}
_START_OF_DIALOG = "<d>"
_NOT_SPEECH = re.compile(r"\*.*|<+[^<>]*>+|\{[A-Z]\b|_")
_SPELLED_OUT = re.compile(r"\b(?!I I\b)[A-Z](?: [A-Z](?=s?\b)(?!(?<=I)'))+")  # "T V", "C Ds"
_NUMBER_HYPHEN = re.compile(r"\b((?:twen|thir|for|fif|six|seven|eigh|nine)ty)-(?=\w)")
_FILLERS = ("uh", "um")
_MOST_JOINED_WORDS = 40
"""SwDA's rows are clauses. Joined up to this length, they are as long as Zhao's utterances."""
_WORD = re.compile(r"[\w']+(?:[-&][\w']+)*-?")


def read_zhao(record: dict[str, Any], where: str, out: Collector) -> None:
    """A conversation, or with `responses` a context that has several references."""
    out.corpus = "switchboard"
    turns = [
        Message(text, speaker) for speaker, text in _heads(record["utts"], "speaker", where, out)
    ]
    # Some references keep the bracket of a list label: ") okay".
    references = [
        Message(text.removeprefix(") "), str(record.get("speaker", "")))
        for _, text in _heads(record.get("responses", []), "act", where, out)
    ]
    turns = [turn for turn in turns if turn.text != _START_OF_DIALOG]
    if references and not turns:
        out.counts["contexts with no turn dropped"] += 1
    else:
        out.add(Conversation(where, turns, references))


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
        turns: list[Message] = []
        for _, row in conversation:
            text, speaker = clean_swda(row["text"]), row["caller"]
            if not text:
                out.counts["rows of only noise, fillers or broken words dropped"] += 1
                continue
            if turns and turns[-1].speaker == speaker:
                joined = f"{turns[-1].text} {text}"
                if joined.count(" ") < _MOST_JOINED_WORDS:
                    turns[-1].text = joined
                    continue
            turns.append(Message(text, speaker))
        out.add(Conversation(conversation[0][0], turns))


def clean_swda(text: str) -> str:
    """A row as Zhao et al. would have it: lower-cased words, with repeats but no "uh" or "um"."""
    text = _NOT_SPEECH.sub(" ", tidy(text))
    text = _SPELLED_OUT.sub(lambda letters: letters[0].replace(" ", ""), text)
    text = _NUMBER_HYPHEN.sub(r"\1 ", text.lower())
    words = _WORD.findall(text)
    return " ".join(word for word in words if word not in _FILLERS and not word.endswith("-"))
