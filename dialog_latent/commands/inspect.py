"""`dialog-latent inspect`: what a corpus holds, as training would read it."""

import argparse
import json
import os
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from dialog_latent.commands import corpus_arguments
from dialog_latent.corpora.corpus import Corpus, complete, find_source
from dialog_latent.corpora.dialog import Dialog
from dialog_latent.corpora.preview import preview
from dialog_latent.corpora.public import own_or_public
from dialog_latent.corpora.source import Source
from dialog_latent.errors import UserError

_ROWS = {
    "dialogs": "{dialogs:,}",
    "  of them repeats": "{repeated_dialogs:,}",
    "utterances": "{utterances:,}",
    "pairs": "{pairs:,}",
    "distinct tokens": "{vocabulary:,}",
    "turns a dialog, mean": "{turns_per_dialog[mean]:.1f}",
    "  longest dialog": "{turns_per_dialog[max]:,}",
    "tokens a turn, mean": "{tokens_per_utterance[mean]:.1f}",
    "  95th percentile": "{tokens_per_utterance[p95]:,}",
    "  longest turn": "{tokens_per_utterance[max]:,}",
}
_OVERLAP_ROWS = {
    "pairs identical to one in train": "identical",
    "pairs nearly repeating one in train": "near",
    "pairs with a query or reply in train": "exact",
    "pairs left by de-duplication": "kept",
    "  without near duplicates too": "kept_without_near",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", metavar="DATA", nargs="?", help="a file, folder or zip (default: the sample corpus)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--dump", action="store_true", help='print {"turns": [...]} for each dialog, text as read'
    )
    corpus_arguments.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    options = corpus_arguments.read_options(args)
    source = find_source("sample" if args.data is None else "custom", args.data, options)
    if args.dump:
        _print(map(_dump, chain.from_iterable(source.splits.values())))
        return

    from dialog_latent.corpora.summary import summarize  # NumPy would slow down --help

    corpus = _as_trained_on(source)
    name = own_or_public(source.corpus, corpus.splits.get("train", ()))
    summary = {"corpus": name, **summarize(corpus.splits), "notes": corpus.notes}
    if args.json:
        _print([json.dumps(summary, indent=2)])
    else:
        first = next(iter(source.splits.values()))[0]
        _print(chain(corpus.notes, [""], _table(summary), [""], [preview(first)]))


def _as_trained_on(source: Source) -> Corpus:
    try:
        return complete(source)
    except UserError as error:  # too small to split, but still worth a look
        splits = {split: list(dialogs) for split, dialogs in source.splits.items()}
        return Corpus(splits, [*source.notes, str(error)])


def _dump(dialog: Dialog) -> str:
    sides = {"turns": dialog.turns, "references": dialog.references}
    record = {key: [turn.text for turn in turns] for key, turns in sides.items() if turns}
    return json.dumps(record, ensure_ascii=False)


def _table(summary: dict[str, Any]) -> Iterator[str]:
    details = summary["splits"].values()
    rows = [["", *summary["splits"]]]
    rows += [[label, *(cell.format(**d) for d in details)] for label, cell in _ROWS.items()]
    if overlaps := [detail["overlap"] for detail in details if "overlap" in detail]:
        rows += [
            [label, "", *(f"{overlap[key]:,}" for overlap in overlaps)]
            for label, key in _OVERLAP_ROWS.items()
        ]
    width = max(len(row[0]) for row in rows)
    for label, *cells in rows:
        yield label.ljust(width) + "".join(cell.rjust(12) for cell in cells)
    yield ""
    yield "in all: {dialogs:,} dialogs, {utterances:,} utterances, {pairs:,} pairs".format(
        **summary
    )


def _print(lines: Iterable[str]) -> None:
    """In UTF-8 whatever the locale, and quietly when a pipe such as `| head` closes."""
    try:
        sys.stdout.buffer.writelines(f"{line}\n".encode(errors="replace") for line in lines)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
