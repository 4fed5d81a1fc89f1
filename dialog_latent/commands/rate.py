"""`dialog-latent rate`: blind sheets for human raters, and what their ratings come to."""

import argparse
import json
import shlex
from collections.abc import Callable
from pathlib import Path

from dialog_latent.errors import UserError
from dialog_latent.files import write_json
from dialog_latent.rating import summary
from dialog_latent.rating.items import choose_items, human_replies, load_key, save_key
from dialog_latent.rating.rubrics import RUBRICS, Rubric, load_rubric
from dialog_latent.rating.sheets import read_sheets, write_sheet
from dialog_latent.reporting import alignment
from dialog_latent.reporting.run_folder import replies_path
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.replies_file import read_replies
from dialog_latent.text import readable
from dialog_latent.text.cleaning import get_cleaning

_KEY, _RUBRIC, _SHEETS, _INSTRUCTIONS = "key.json", "rubric.json", "sheets", "instructions.txt"
_HUMAN = "(human)"
_MAX_RATERS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(required=True, metavar="STEP")
    make = steps.add_parser("make", help="write a sheet for each rater, and the key")
    make.set_defaults(step=_make)
    add = make.add_argument
    add("systems", nargs="+", type=Path, metavar="REPLIES", help="replies files or run folders")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="a new folder")
    add(
        "--rubric",
        choices=list(RUBRICS),
        default="paper",
        help="paper (the default): relevance and fluency; sense: one scale, with the human reply",
    )
    add("--raters", type=int, default=5, metavar="N", help="how many sheets (default: 5)")
    add("--contexts", type=int, default=100, metavar="N", help="how many to draw (default: 100)")
    add("--max-turns", type=int, metavar="N", help="draw only contexts of at most N turns")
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
    rubric = RUBRICS[args.rubric]
    systems = _systems(args.systems, rubric)
    respell = _respelling(args.cleaning, rubric)
    key = choose_items(systems, args.contexts, args.seed, respell, args.max_turns)

    sheets = folder / _SHEETS
    sheets.mkdir(parents=True)
    save_key(key, folder / _KEY)
    write_json(folder / _RUBRIC, {"name": args.rubric})
    (sheets / _INSTRUCTIONS).write_text(rubric.instructions, encoding="utf-8")
    delimiter = ";" if args.semicolons else ","
    for rater in range(1, args.raters + 1):
        write_sheet(sheets / f"rater-{rater}.csv", key, rubric.criteria, args.seed, delimiter)
    contexts = len({item.context for item in key.values()})
    print(
        f"Sheets: {args.raters} in {sheets}, each with {len(key)} replies to {contexts} contexts.",
        f"Give each rater one sheet and {_INSTRUCTIONS}. Keep {folder / _KEY} from them.",
        f"Put filled sheets back, then: dialog-latent rate summarize {shlex.quote(str(folder))}",
        sep="\n",
    )


def _systems(paths: list[Path], rubric: Rubric) -> dict[str, list[Exchange]]:
    files = {str(path): replies_path(path) for path in paths}
    if len({path.resolve() for path in files.values()}) < max(2 - rubric.with_human, len(paths)):
        raise UserError("give two or more replies files or run folders, each of them once")
    systems = [read_replies(path).exchanges for path in files.values()]
    if len(set(map(alignment.pairs_of, systems))) == 1:
        systems = alignment.with_same_contexts(systems)
    named = dict(zip(files, systems, strict=True))
    if rubric.with_human and (human := next(filter(None, map(human_replies, systems)), None)):
        named[_HUMAN] = human
    return named


def _respelling(name: str | None, rubric: Rubric) -> Callable[[str], str]:
    if name is None:
        return _respaced if rubric.with_human else str
    cleaning = get_cleaning(name)
    return lambda text: cleaning.detokenize(cleaning.tokenize(text))


def _respaced(text: str) -> str:
    return readable.join(readable.split(text))


def _summarize(args: argparse.Namespace) -> None:
    key = load_key(args.study / _KEY)
    rubric = load_rubric(args.study / _RUBRIC)
    sheets = args.sheets or [
        path
        for path in sorted((args.study / _SHEETS).iterdir())
        if path.name != _INSTRUCTIONS and not path.name.startswith((".", "~$"))  # Lock files.
    ]
    result = summary.summarize(key, read_sheets(sheets, key, rubric.criteria), rubric)
    if not result:
        raise UserError(f"{', '.join(map(str, args.sheets)) or args.study / _SHEETS}: no ratings")
    print(json.dumps(result, indent=2) if args.json else summary.render(result).rstrip())
