"""Decides what a record is, and which of its columns holds each field."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from dialog_latent.corpora.layouts import fields
from dialog_latent.corpora.layouts.fields import Columns

DIALOG, PAIR, UTTERANCE = "dialog", "pair", "utterance"

_OFTEN_NOT_SPEECH = ("source", "target", "context", "line", "input", "output", "value", "answer")
_BACKGROUND = ("labels", "situation", "personas", "persona", "knowledge")


class Schema(NamedTuple):
    shape: str
    """Empty if these columns hold no speech."""
    columns: Columns
    rest: tuple[str, ...]
    """The columns that hold no field."""
    ambiguity: str = ""


def find_schema(
    keys: Collection[str],
    chosen: Columns,
    lists: Collection[str] = (),
    prose: Collection[str] = (),
) -> Schema:
    """`lists` and `prose` are the columns that are known to hold lists and sentences."""
    found = _Finder(keys, chosen, prose)
    if turns := found.given("turns") or [c for c in found.names("turns") if c in lists]:
        return found.dialog(turns, lists)
    if not found.given("text") or found.given("reply"):
        queries, replies = found.sides()
        if queries and (replies or found.names("references")):
            return found.pair(queries, replies, lists)
    texts = found.names("text")
    if not texts and found.names("speaker"):  # as in a script
        texts = found.among(("line", "dialogue", "dialog"))
    if texts:
        return found.utterance(texts)
    if turns := found.names("turns"):
        return found.dialog(turns, lists)
    return found.schema("")


class _Finder:
    def __init__(self, keys: Collection[str], chosen: Columns, prose: Collection[str]) -> None:
        self.keys = keys
        self.prose = prose
        self.columns = {
            field: present
            for field, names in chosen.items()
            if (present := tuple(name for name in names if name in keys))
        }
        self.ambiguity = ""

    def given(self, field: str) -> list[str]:
        return list(self.columns.get(field, ()))

    def among(self, names: Iterable[str]) -> list[str]:
        taken = fields.named(self.columns)
        return [name for name in names if name in self.keys and name not in taken]

    def names(self, field: str) -> list[str]:
        return self.given(field) or self.among(fields.NAMES[field])

    def sides(self) -> tuple[list[str], list[str]]:
        """The columns that could be the query, and the reply."""
        texts, replies = self.names("text"), self.names("reply")
        if texts and self.names("speaker") and not self.given("reply"):
            replies = self._speech(replies)
        if not texts:
            replies = replies or self.among(fields.ANSWERERS)
        queries = self.given("query") or self.given("text") or self.names("query") + texts
        return queries or self.among(fields.ASKERS) or self.names("history"), replies

    def dialog(self, turns: list[str], lists: Collection[str]) -> Schema:
        self._take_only("turns", turns)
        replies = [c for c in self._speech(self.names("reply")) if c not in lists]
        if replies:
            self._take_only("reply", replies)
            self._take_first("query")
        self._take_first("references", "speakers")
        if ids := [c for c in self.names("conversation") if c not in (*lists, *self.prose)]:
            self.columns.setdefault("conversation", (ids[0],))
        return self.schema(DIALOG)

    def pair(self, queries: list[str], replies: list[str], lists: Collection[str]) -> Schema:
        if "instruction" in queries and not self.given("query"):
            self.columns["query"] = ("instruction", *self.among(("input", "context")))
        elif "context" in lists and len(self._speech(queries)) > ("context" in self.prose):
            self.columns.setdefault("history", ("context",))
            queries = [column for column in queries if column != "context"]
        self._take_only("query", queries)
        if replies:
            self._take_only("reply", replies)
        if self.names("conversation") != ["id"]:
            self._take_first("conversation")
        if self.names("speaker")[:1] == ["speaker"]:
            self._take_first("speaker")
        self._take_first("history", "references", "weight")
        self._take_order()
        return self.schema(PAIR)

    def utterance(self, texts: list[str]) -> Schema:
        self._take_only("text", texts)
        self._take_first("conversation", "speaker", "weight")
        self._take_order()
        return self.schema(UTTERANCE)

    def schema(self, shape: str) -> Schema:
        self._take_first(*_BACKGROUND)
        return Schema(shape, self.columns, tuple(self.among(self.keys)), self.ambiguity)

    def _speech(self, names: list[str]) -> list[str]:
        return [name for name in names if name not in _OFTEN_NOT_SPEECH or name in self.prose]

    def _take_only(self, field: str, names: list[str]) -> None:
        if field in self.columns:
            return
        names = self._speech(names) or names
        if len(names) > 1 and names[0] != field:
            self.ambiguity = (
                f"{' or '.join(map(repr, names))} could be the {field}; "
                f"say which, as in --columns {field}={names[0]}"
            )
        self.columns[field] = (names[0],)

    def _take_first(self, *wanted: str) -> None:
        for field in wanted:
            if names := self.names(field):
                self.columns.setdefault(field, (names[0],))

    def _take_order(self) -> None:
        if self.names("time") == ["time", "date"]:
            self.columns.setdefault("time", ("date", "time"))
        self._take_first("time")
        if numbers := [name for name in self.names("turn") if name not in self.prose]:
            self.columns.setdefault("turn", (numbers[0],))
