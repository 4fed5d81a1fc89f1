"""`dialog-latent rate`: blind sheets for human raters, and what their ratings come to."""

import argparse
import json
import shlex
from collections.abc import Callable
from pathlib import Path

from dialog_latent.errors import UserError
from dialog_latent.rating import summary
from dialog_latent.rating.items import choose_items, load_key, save_key
from dialog_latent.rating.sheets import INSTRUCTIONS, read_sheets, write_sheet
from dialog_latent.reporting.run_folder import replies_path
from dialog_latent.scoring.replies_file import read_replies
from dialog_latent.text.cleaning import get_cleaning

_KEY, _SHEETS, _INSTRUCTIONS = "key.json", "sheets", "instructions.txt"
_MAX_RATERS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(required=True, metavar="STEP")
    make = steps.add_parser("make", help="write a sheet for each rater, and the key")
    make.set_defaults(step=_make)
    add = make.add_argument
    add("systems", nargs="+", type=Path, metavar="REPLIES", help="replies files or run folders")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="a new folder")
    add("--raters", type=int, default=5, metavar="N", help="how many sheets (default: 5)")
    add("--contexts", type=int, default=100, metavar="N", help="how many to draw (default: 100)")
    add("--seed", type=int, default=0, help="of the draw and the shuffling (default: 0)")
    add("--cleaning", metavar="NAME", help="respell all replies alike: paper, readable, wordpunct")
    add("--semicolons", action="store_true", help="for spreadsheets that use a decimal comma")

    summarize = steps.add_parser("summarize", help="read the filled sheets")
    summarize.set_defaults(step=_summarize)
    add = summarize.add_argument
    add("study", type=Path, metavar="DIR", help="the folder that `rate make` wrote")
    add("sheets", nargs="*", type=Path, metavar="SHEET", help=f"default: all in DIR/{_SHEETS}")
    add("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    args.step(args)


def _make(args: argparse.Namespace) -> None:
    folder: Path = args.output
    if not 1 <= args.raters <= _MAX_RATERS or args.contexts < 1:
        raise UserError(f"--raters must be from 1 to {_MAX_RATERS}, and --contexts at least 1")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not empty, and may hold ratings: choose a new folder with -o")
    files = {str(path): replies_path(path) for path in args.systems}
    if len({path.resolve() for path in files.values()}) < max(2, len(args.systems)):
        raise UserError("give two or more replies files or run folders, each of them once")
    systems = {name: read_replies(path).exchanges for name, path in files.items()}
    key = choose_items(systems, args.contexts, args.seed, _respelling(args.cleaning))

    sheets = folder / _SHEETS
    sheets.mkdir(parents=True)
    save_key(key, folder / _KEY)
    (sheets / _INSTRUCTIONS).write_text(INSTRUCTIONS, encoding="utf-8")
    for rater in range(1, args.raters + 1):
        write_sheet(sheets / f"rater-{rater}.csv", key, args.seed, ";" if args.semicolons else ",")
    contexts = len({item.context for item in key.values()})
    print(
        f"Sheets: {args.raters} in {sheets}, each with {len(key)} replies to {contexts} contexts.",
        f"Give each rater one sheet and {_INSTRUCTIONS}. Keep {folder / _KEY} from them.",
        f"Put filled sheets back, then: dialog-latent rate summarize {shlex.quote(str(folder))}",
        sep="\n",
    )


def _respelling(name: str | None) -> Callable[[str], str]:
    if name is None:
        return str
    cleaning = get_cleaning(name)
    return lambda text: cleaning.detokenize(cleaning.tokenize(text))


def _summarize(args: argparse.Namespace) -> None:
    key = load_key(args.study / _KEY)
    sheets = args.sheets or [
        path
        for path in sorted((args.study / _SHEETS).iterdir())
        if path.name != _INSTRUCTIONS and not path.name.startswith((".", "~$"))  # Lock files.
    ]
    result = summary.summarize(key, read_sheets(sheets, key))
    if not result:
        raise UserError(f"{', '.join(map(str, args.sheets)) or args.study / _SHEETS}: no ratings")
    print(json.dumps(result, indent=2) if args.json else summary.render(result).rstrip())
