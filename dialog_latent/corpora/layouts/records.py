"""Dialogs from records: the rows of a table or Parquet file, or JSON objects."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from dialog_latent.corpora.layouts import fields, switchboard
from dialog_latent.corpora.layouts.collector import Collector, RawTurn
from dialog_latent.corpora.layouts.turns import drop_instruction, read_text, read_turns

Record = dict[str, Any]
"""Keyed by `tables.column_name`."""

_find = lru_cache(maxsize=64)(fields.find)


def read_records(records: Iterable[tuple[str, Record]], kind: str, out: Collector) -> None:
    """A record is a whole dialog, a query with its reply, or one utterance of a conversation."""
    reader = _Reader(out)
    for where, record in records:
        reader.read(where, record)
    reader.finish()
    out.layout = f"{kind}, {' or '.join(reader.shapes)}"


class _Reader:
    def __init__(self, out: Collector) -> None:
        self.out = out
        self.shapes: dict[str, None] = {}
        self.conversations: dict[str, list[tuple[str, str, RawTurn]]] = {}

    def read(self, where: str, record: Record) -> None:
        found = _find(tuple(record))
        lists = [name for name in found.get("turns", ()) if isinstance(record[name], list)]
        is_pair = "query" in found and ("reply" in found or "references" in found)
        is_utterance = "conversation" in found and "text" in found
        if "utts" in lists:
            self.shapes["Switchboard as Zhao et al. hold it"] = None
            switchboard.read_zhao(record, where, self.out)
        elif lists:
            self._dialog(where, record, self._only(where, lists, "turns"))
        elif is_utterance and ("speaker" in found or not is_pair):
            self._utterance(where, record, found)
        elif is_pair:
            self._pair(where, record, found)
        elif "turns" in found:
            self._dialog(where, record, self._only(where, found["turns"], "turns"))
        else:
            held = ", ".join(record) or "nothing"
            raise self.out.error(where, f"expected {fields.EXPECTED}; found only {held:.80}")

    def finish(self) -> None:
        for rows in self.conversations.values():
            numbers = [number for _, number, _ in rows]
            if all(map(str.isdecimal, numbers)) and len(set(numbers)) == len(numbers):
                ordered = sorted(rows, key=lambda row: float(row[1]))
                self.out.counts["conversations put in order of turn number"] += ordered != rows
                rows = ordered
            self.out.add(rows[0][0], [turn for _, _, turn in rows])

    def _dialog(self, where: str, record: Record, column: str) -> None:
        self.shapes[f"a dialog in each {column!r}"] = None
        turns = read_turns(record[column], where, self.out)
        self.out.add(where, turns, self._references(where, record))

    def _pair(self, where: str, record: Record, found: dict[str, list[str]]) -> None:
        query = self._only(where, found["query"], "query")
        reply = self._only(where, found.get("reply", ["references"]), "reply")
        self.shapes[f"{query!r} answered by {reply!r}"] = None
        if isinstance(record[query], list):
            context = read_turns(record[query], where, self.out)
        else:
            context = [(read_text(record[query], where, self.out), None)]
        references = self._references(where, record)
        if reply != "references":
            references.insert(0, (read_text(record[reply], where, self.out), None))
        if not all(any(text.strip() for text, _ in side) for side in (context, references)):
            self.out.counts["rows with an empty query or reply dropped"] += 1
        elif len(context) == len(references) == 1:
            self.out.add(where, context + references)
        else:
            self.out.add(where, context, references)

    def _references(self, where: str, record: Record) -> list[RawTurn]:
        return read_turns(record.get("references") or [], where, self.out)

    def _utterance(self, where: str, record: Record, found: dict[str, list[str]]) -> None:
        column = self._only(where, found["text"], "text")
        key, speaker, number = (
            str(value).strip()
            if field in found and (value := record[found[field][0]]) is not None
            else ""
            for field in ("conversation", "speaker", "order")
        )
        group = found["conversation"][0]
        by = repr(found["speaker"][0]) if "speaker" in found else "two speakers in turn"
        self.shapes[f"an utterance in each {column!r}, by {by}, grouped by {group!r}"] = None
        if not key:
            raise self.out.error(where, f"{group!r} is empty; fill it in on every row")
        if not drop_instruction(record, self.out):
            turn = (read_text(record[column], where, self.out), speaker or None)
            self.conversations.setdefault(key, []).append((where, number, turn))

    def _only(self, where: str, names: list[str], field: str) -> str:
        if len(names) > 1 and names[0] != field:
            raise self.out.error(
                where, f"{' or '.join(map(repr, names))} could be the {field}; name it {field!r}"
            )
        return names[0]
