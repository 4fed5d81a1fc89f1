"""DailyDialog: the release with its label files, and the test set with five references."""

import re
from collections.abc import Mapping
from typing import Any

from dialog_latent.corpora.dialog import Labels
from dialog_latent.corpora.files import File
from dialog_latent.corpora.layouts.cells import Record, parse_nested, read_name, read_text
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.messages import Conversation, Message
from dialog_latent.corpora.layouts.separated import END_OF_UTTERANCE, split_turns

_VALUES = {
    "act": "- inform question directive commissive",
    "emotion": "no_emotion anger disgust fear happiness sadness surprise",
    "topic": (
        "- ordinary_life school_life culture_and_education attitude_and_emotion relationship "
        "tourism health work politics finance"
    ),
}
_NAMES = {
    label: {str(code): name for code, name in enumerate(names.split()) if name != "-"}
    for label, names in _VALUES.items()
}
_LABEL_FILE = re.compile(r"dialogues_(?:act|emotion|topic)(?:_\w+)?\.txt")
_CLITIC = re.compile(r" (?=(?:n't|'(?:s|m|d|re|ve|ll))\b)")


def is_label_file(name: str, names: Mapping[str, File]) -> bool:
    is_topics = name.startswith("topics_") and name.replace("topics", "dialogues", 1) in names
    return is_topics or _LABEL_FILE.fullmatch(name) is not None


def read_dailydialog(
    file: File, lines: list[str], neighbours: Mapping[str, File], out: Collector
) -> None:
    """`neighbours` are the corpus's files by name, among which its labels may be."""
    out.layout, out.corpus = "DailyDialog text, one dialog a line", "dailydialog"
    labels = _label_lines(file.relative.name, lines, neighbours, out)
    for index, line in enumerate(lines):
        where = f"line {index + 1}"
        if END_OF_UTTERANCE in line:
            if not line.rstrip().endswith(END_OF_UTTERANCE):
                out.counts[f"lines with no closing {END_OF_UTTERANCE}, which may be cut short"] += 1
            conversation = Conversation(where, split_turns(line, END_OF_UTTERANCE))
            for label, values in labels.items():
                _label(conversation, label, values[index], out)
            out.add(conversation)
        elif line.strip():
            raise out.error(where, f"no {END_OF_UTTERANCE}, which ends each DailyDialog turn")


def _label_lines(
    name: str, lines: list[str], neighbours: Mapping[str, File], out: Collector
) -> dict[str, list[str]]:
    """For each label that the corpus has, its line for each of `lines`."""
    if not name.startswith("dialogues_"):
        return {}
    ending = name.removeprefix("dialogues").replace("_text.", ".")
    files = {label: neighbours.get(f"dialogues_{label}{ending}") for label in _NAMES}
    files["topic"] = files["topic"] or neighbours.get(f"topics{ending}")
    found = {label: file.text().rstrip().split("\n") for label, file in files.items() if file}
    count = max(index for index, line in enumerate(lines, 1) if line.strip())
    for label in [label for label, values in found.items() if len(values) != count]:
        out.counts[f"{label} files passed over, for want of one line a dialog"] += 1
        del found[label]
    # The release gives topics only for the whole corpus, and not for its splits.
    if "topic" not in found and neighbours.keys() >= {"dialogues_text.txt", "dialogues_topic.txt"}:
        texts, topics = (
            neighbours[f"dialogues_{x}.txt"].text().split("\n") for x in ("text", "topic")
        )
        topic_of = dict(zip(map(str.strip, texts), topics, strict=False))
        return found | {"topic": [topic_of.get(line.strip(), "") for line in lines]}
    return found


def _label(conversation: Conversation, label: str, line: str, out: Collector) -> None:
    codes = line.split()
    if label == "topic":
        conversation.labels = _labels({label: line})
    elif len(codes) == len(conversation.messages):
        for message, code in zip(conversation.messages, codes, strict=True):
            message.labels += ((label, _NAMES[label].get(code, code)),)
    else:
        out.counts[f"dialogs left without {label}s, for want of one a turn"] += 1


def _labels(record: Mapping[str, Any]) -> Labels:
    values = {label: read_name(record.get(label)) for label in _NAMES}
    return tuple(
        (label, _NAMES[label].get(value, value.lower().replace("&", "and").replace(" ", "_")))
        for label, value in values.items()
        if value
    )


def with_named_labels(record: Record) -> Record:
    """Kaggle's and Hugging Face's editions give acts and emotions by number."""
    if record.keys() != {"dialog", "act", "emotion"}:
        return record
    named = {
        label: [_NAMES[label].get(read_name(code), code) for code in codes]
        for label in ("act", "emotion")
        if isinstance(codes := parse_nested(record[label]), list)
    }
    return record | named


def has_references(record: Record) -> bool:
    turns = record.get("dialogue")
    return (
        isinstance(turns, list)
        and all(isinstance(turn, dict) and "text" in turn for turn in turns)
        and any(isinstance(turn.get("responses"), list) for turn in turns)
    )


def read_references(record: Record, where: str, out: Collector) -> None:
    """Gupta et al. (2019) list under each turn the next one, and then four other replies to it.

    They split "don't" into "do n't", which is undone so that all five are spelled alike.
    """
    out.corpus = "dailydialog"
    turns = record["dialogue"]
    messages = [Message(read_text(t["text"], where, out), labels=_labels(t)) for t in turns]
    for index, turn in enumerate(turns[:-1], 1):
        responses = turn.get("responses")
        others = [
            Message(_CLITIC.sub("", " ".join(read_text(text, where, out).split())))
            for text in (responses[1:] if isinstance(responses, list) else ())
        ]
        references = [messages[index], *others]
        out.add(Conversation(where, messages[:index], references, labels=_labels(record)))
