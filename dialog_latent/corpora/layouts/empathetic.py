"""EmpatheticDialogues, as released and as Welivita and Pu (2020) arrange it, a file an emotion."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from dialog_latent.corpora.layouts.cells import Record, read_name
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.messages import Conversation, Message

_RELEASED = ("conv_id", "utterance_idx", "context", "prompt", "speaker_idx", "utterance")
_BY_EMOTION = {"dialog_id", "type", "actor", "text"}
HEADER = ",".join(_RELEASED)


def is_empathetic(record: Record) -> bool:
    by_emotion = record.keys() >= _BY_EMOTION and record["type"] == "situation"
    return by_emotion or all(column in record for column in _RELEASED)


def released_rows(lines: list[str], out: Collector) -> Iterator[tuple[str, Record]]:
    """The release is no true CSV: it writes `_comma_`, and its quotes are only text."""
    for number, line in enumerate(lines[1:], 2):
        cells = line.split(",")
        if len(cells) >= len(_RELEASED):
            yield f"line {number}", dict(zip(_RELEASED, cells, strict=False))
        elif line.strip():
            raise out.error(f"line {number}", "the row ends before its 'utterance' cell")


def read_empathetic(rows: Iterable[tuple[str, Record]], out: Collector) -> None:
    out.layout = "EmpatheticDialogues"
    conversations: dict[str, Conversation] = {}
    for where, record in rows:
        row = {key: read_name(value).replace("_comma_", ",") for key, value in record.items()}
        if not (row.keys() >= _BY_EMOTION or is_empathetic(row)):
            raise out.error(where, "lacks the columns of the EmpatheticDialogues rows before it")
        key = row.get("conv_id") or row.get("dialog_id", "")
        conversation = conversations.setdefault(key, Conversation(where, []))
        emotion = row.get("context", PurePosixPath(out.name).stem)
        conversation.labels = (("emotion", emotion),)
        if "prompt" in row:
            conversation.situation = row["prompt"]
            speaker = ("speaker", "listener")[len(conversation.messages) % 2]
            conversation.messages.append(Message(row["utterance"], speaker))
        elif row["type"] == "situation":
            conversation.situation = row["text"]
        else:
            conversation.messages.append(Message(row["text"], row["actor"]))
    for conversation in conversations.values():
        out.add(conversation)
