"""Recognises a file's layout by its content."""

import re
from collections.abc import Iterator

from dialog_latent.corpora import limits, tables
from dialog_latent.corpora.files import File
from dialog_latent.corpora.layouts import fields, plain, switchboard
from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.json_records import json_records
from dialog_latent.corpora.layouts.parquet_records import parquet_records
from dialog_latent.corpora.layouts.records import read_records

_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[\[{"\]])')
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv")


def read_file(file: File) -> Collector:
    out = Collector(file.name)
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
    if header := _find_header(text, is_table=suffix in _TABLE_SUFFIXES):
        out.counts["lines above the header passed over"] += header.line - 1
        if switchboard.is_swda(header.columns):
            switchboard.read_swda(_rows(text, header, out), out)
        else:
            read_records(_rows(text, header, out), "table", out)
    elif plain.END_OF_TURN in text:
        plain.read_dailydialog(lines, out)
    elif suffix in _TABLE_SUFFIXES and text.strip():
        cause = f"no header row with {fields.EXPECTED}; the file starts {text.lstrip()[:40]!r}"
        raise out.error("line 1", cause)
    else:
        plain.read_blocks(lines, out)
    return out


def _find_header(text: str, is_table: bool) -> tables.Header | None:
    # One word such as "Dialogue" may be a title or a turn, so it is a header only as a last resort.
    header = tables.find_header(text, fields.is_header)
    if header is None:
        header = tables.find_header(text, lambda row: len(row) > 1 and fields.has_turns(row))
        if header and not is_table and header.line > 1:
            return None
    if header is None and is_table:
        header = tables.find_header(text, fields.has_turns)
    return header


def _rows(text: str, header: tables.Header, out: Collector) -> Iterator[tuple[str, dict[str, str]]]:
    needed = {name for names in fields.find(header.columns).values() for name in names}
    for line, row in tables.rows(text, header, out.name):
        if not row.keys() >= needed:
            missing = next(name for name in header.columns if name in needed - row.keys())
            raise out.error(f"line {line}", f"the row ends before its {missing!r} cell")
        yield f"line {line}", row
