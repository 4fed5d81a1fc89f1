"""ParlAI's two text layouts: numbered lines, as in PersonaChat and bAbI, and `text:` fields."""

import re

from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.messages import Conversation, Message

_NUMBERED = re.compile(r"\s*(\d{1,6})[.)]?[ \xa0]+(.*)")
_FIELD = re.compile(r"(?:^|\t)(?:text|labels|eval_labels):")
_PERSONAS = {"your persona:": "B", "partner's persona:": "A"}
_SILENCE = ("__SILENCE__", "<SILENCE>")


def is_numbered(lines: list[str]) -> bool:
    """Whether the lines count up from 1, and start again for each dialog."""
    numbers = [
        int(match[1]) if (match := _NUMBERED.match(line)) else -1 for line in lines if line.strip()
    ]
    steps = zip([0, *numbers], numbers, strict=False)
    counting = sum(now in (1, before + 1) for before, now in steps) > 0.75 * len(numbers)
    return counting and (2 in numbers or any("\t" in line for line in lines))


def without_numbers(lines: list[str], out: Collector) -> list[list[tuple[int, str]]]:
    """Each dialog's lines, with their places in the file."""
    blocks: list[list[tuple[int, str]]] = []
    for number, line in enumerate(lines, 1):
        if match := _NUMBERED.match(line):
            if int(match[1]) == 1 or not blocks:
                blocks.append([])
            blocks[-1].append((number, match[2]))
        elif line.strip():
            raise out.error(f"line {number}", "no number starts this line, unlike most others")
    return blocks


def read_numbered(blocks: list[list[tuple[int, str]]], out: Collector) -> None:
    """A line is a query and its reply with a tab between, a persona's sentence, or a fact."""
    out.layout = "ParlAI's numbered lines, in which A asks and B replies"
    for block in blocks:
        conversation = Conversation(f"line {block[0][0]}", [])
        for _, line in block:
            query, tab, rest = line.partition("\t")
            if _read_persona(query, conversation):
                continue
            if tab:
                _add_exchange(query, rest.partition("\t")[0], conversation)
            else:
                conversation.knowledge += (query,)
        out.add(conversation)


def has_fields(lines: list[str]) -> bool:
    first = next((line for line in lines if line.strip()), "")
    return len(_FIELD.findall(first)) > 1


def read_fields(lines: list[str], out: Collector) -> None:
    out.layout = "ParlAI's text, in which A asks and B replies"
    conversation = None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if not _FIELD.search(line):
            raise out.error(f"line {number}", 'no "text:" is on this line, unlike the first')
        row = {name: value for name, _, value in (cell.partition(":") for cell in line.split("\t"))}
        conversation = conversation or Conversation(f"line {number}", [])
        parts = row.get("text", "").split("\\n")
        query = " ".join(part for part in parts if not _read_persona(part, conversation))
        reply, *others = (row.get("labels") or row.get("eval_labels", "")).split("|")
        out.counts["labels after a line's first dropped"] += len(others)
        _add_exchange(_unescaped(query), _unescaped(reply), conversation)
        if row.get("episode_done", "").strip().lower() in ("true", "1"):
            out.add(conversation)
            conversation = None
    if conversation:
        out.add(conversation)


def _unescaped(text: str) -> str:
    return text.replace("\\n", " ").replace("\\t", " ").replace("__PIPE__", "|")


def _read_persona(line: str, into: Conversation) -> bool:
    for start, speaker in _PERSONAS.items():
        if line.replace("’", "'").replace("\xa0", " ").startswith(start):
            into.personas[speaker] = (*into.personas.get(speaker, ()), line[len(start) :])
            return True
    return False


def _add_exchange(query: str, reply: str, into: Conversation) -> None:
    sides = (Message(query, "A"), Message(reply, "B"))
    into.messages += [message for message in sides if message.text.strip() not in _SILENCE]
