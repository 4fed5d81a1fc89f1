"""Recognises a file's layout by its content."""

import re
from collections.abc import Iterator, Mapping, Sequence

from dialog_latent.corpora import limits, tables
from dialog_latent.corpora.files import File
from dialog_latent.corpora.layouts import (
    chat_logs,
    dailydialog,
    empathetic,
    fields,
    parlai,
    plain,
    separated,
    switchboard,
)
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.fields import Columns
from dialog_latent.corpora.layouts.foreign import refuse_foreign
from dialog_latent.corpora.layouts.json_records import json_records
from dialog_latent.corpora.layouts.parquet_records import parquet_records
from dialog_latent.corpora.layouts.records import read_records
from dialog_latent.corpora.layouts.schema import DIALOG, PAIR, UTTERANCE, find_schema

_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[\[{"\]])')
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv")
_NEEDED = ("conversation", "speaker", "text", "query", "reply", "turns")


def read_file(
    file: File, columns: Columns | None = None, neighbours: Mapping[str, File] | None = None
) -> Collector:
    """`columns` are those that the user named, and `neighbours` the corpus's files by name."""
    out = Collector(file.name, columns or {})
    if file.data.startswith(b"PAR1"):
        read_records(parquet_records(file), "Parquet", out)
        return out

    text = file.text()
    suffix = file.relative.suffix.lower()
    if suffix in _JSON_SUFFIXES or _JSON_START.match(text):
        read_records(json_records(text, out), "JSON", out)
        return out

    lines = text.split("\n")
    longest = max(lines, key=len)
    where = f"{file.name}, line {lines.index(longest) + 1}"
    limits.check(where, len(longest), limits.MAX_LINE_CHARACTERS, "characters in a line")
    is_table = suffix in _TABLE_SUFFIXES
    if text.startswith(empathetic.HEADER) and "_comma_" in text:
        empathetic.read_empathetic(empathetic.released_rows(lines, out), out)
    elif header := _find_header(text, is_table, out.columns):
        out.counts["lines above the header passed over"] += header.line - 1
        if switchboard.is_swda(header.columns):
            switchboard.read_swda(_rows(text, header, out), out)
        else:
            read_records(_rows(text, header, out), "table", out)
    elif file.is_sheet:
        out.counts[f"sheets passed over, having {_no_header(text, out.columns)}"] += 1
    elif out.columns or (is_table and text.strip() and separated.END_OF_UTTERANCE not in text):
        raise out.error("line 1", _no_header(text, out.columns))
    else:
        _read_text(file, lines, neighbours or {}, out)
    return out


def _read_text(
    file: File, lines: list[str], neighbours: Mapping[str, File], out: Collector
) -> None:
    separator = separated.file_separator(lines)
    if separator == separated.END_OF_UTTERANCE:
        dailydialog.read_dailydialog(file, lines, neighbours, out)
    elif parlai.has_fields(lines):
        parlai.read_fields(lines, out)
    elif parlai.is_numbered(lines):
        blocks = parlai.without_numbers(lines, out)
        if any("\t" in line for block in blocks for _, line in block):
            parlai.read_numbered(blocks, out)
        else:
            plain.read_blocks(blocks, out)
    elif separator:
        refuse_foreign(lines, file.name, "")
        separated.read_separated(lines, separator, out)
    elif chat_logs.is_chat_log(lines):
        chat_logs.read_chat_log(lines, out)
    else:
        refuse_foreign(lines, file.name, file.relative.suffix.lower())
        plain.read_blocks(plain.find_blocks(lines), out)


def _find_header(text: str, is_table: bool, chosen: Columns) -> tables.Header | None:
    def holds_rows(row: Sequence[str]) -> bool:
        if len(row) < 2:
            return False
        shape, columns, _, _ = find_schema(row, {})
        placed = "conversation" in columns or "speaker" in columns
        return shape == PAIR or (shape == UTTERANCE and placed)

    def holds_dialogs(row: Sequence[str]) -> bool:
        return find_schema(row, {}).shape == DIALOG

    if chosen:
        return tables.find_header(text, fields.named(chosen).issubset)
    # One word such as "Dialogue" may be a title or a turn, so it is a header only as a last resort.
    header = tables.find_header(text, holds_rows)
    if header is None:
        header = tables.find_header(text, lambda row: len(row) > 1 and holds_dialogs(row))
        if header and not is_table and header.line > 1:
            return None
    if header is None and is_table:
        header = tables.find_header(text, holds_dialogs)
    return header


def _no_header(text: str, chosen: Columns) -> str:
    start = text.lstrip().partition("\n")[0][:120]
    if chosen:
        wanted = ", ".join(sorted(fields.named(chosen)))
        return f"no header row with {wanted}, which --columns names; it starts {start!r}"
    return f"no header row with {fields.EXPECTED}; it starts {start!r}; {fields.HOW_TO_NAME}"


def _rows(text: str, header: tables.Header, out: Collector) -> Iterator[tuple[str, dict[str, str]]]:
    columns = find_schema(header.columns, out.columns).columns
    needed = {name for field in _NEEDED for name in columns.get(field, ())}
    blank = dict.fromkeys(filter(None, header.columns), "")
    for line, row in tables.rows(text, header, out.name):
        if not row.keys() >= needed:
            missing = next(name for name in header.columns if name in needed - row.keys())
            raise out.error(f"line {line}", f"the row ends before its {missing!r} cell")
        yield f"line {line}", row if len(row) == len(blank) else blank | row
