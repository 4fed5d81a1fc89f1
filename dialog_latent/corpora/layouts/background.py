"""What a record says besides its speech: labels, personas, a situation and knowledge."""

from typing import Any

from dialog_latent.corpora.dialog import Fact, Labels
from dialog_latent.corpora.layouts.cells import Record, parse_nested, read_name, read_text, show
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.fields import Columns
from dialog_latent.corpora.layouts.messages import Conversation


def read_labels(record: Record, columns: Columns) -> Labels:
    """Each column holds one label's value, or an object of several."""
    labels: dict[str, Any] = {}
    for column in columns.get("labels", ()):
        value = parse_nested(record[column])
        labels |= value if isinstance(value, dict) else {column: value}
    return tuple((str(name), text) for name, value in labels.items() if (text := _flat(value)))


def read_background(
    record: Record, columns: Columns, speaker: str, into: Conversation, where: str, out: Collector
) -> None:
    """`speaker` is the one whom the record's `persona` describes."""
    if situation := " ".join(
        read_text(record[c], where, out) for c in columns.get("situation", ())
    ).strip():
        into.situation = into.situation or situation
    for column in columns.get("personas", ()):
        personas = parse_nested(record[column]) or {}
        if not isinstance(personas, dict):
            cause = f'{column!r} must be like {{"Ann": ["I keep bees."]}}; found {show(personas)}'
            raise out.error(where, cause)
        for name, persona in personas.items():
            into.personas[str(name).strip()] = _sentences(persona, where, out)
    for column in columns.get("persona", ()):
        if persona := _sentences(record[column], where, out):
            into.personas[speaker] = persona
    for column in columns.get("knowledge", ()):
        facts = (_fact(item, where, out) for item in _items(record[column]))
        into.knowledge = tuple(dict.fromkeys((*into.knowledge, *filter(None, facts))))


def _items(value: Any) -> list[Any]:
    value = parse_nested(value)
    return value if isinstance(value, list) else [value] if value else []


def _sentences(value: Any, where: str, out: Collector) -> tuple[str, ...]:
    return tuple(read_text(item, where, out) for item in _items(value))


def _fact(item: Any, where: str, out: Collector) -> Fact:
    if isinstance(item, dict):
        return tuple((str(name), text) for name, value in item.items() if (text := _flat(value)))
    return read_text(item, where, out)


def _flat(value: Any) -> str:
    return ", ".join(map(read_name, value)) if isinstance(value, list) else read_name(value)
