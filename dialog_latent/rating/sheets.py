"""The CSV sheets that raters fill in."""

import csv
import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from dialog_latent.corpora.tables import read_table
from dialog_latent.errors import UserError
from dialog_latent.rating.items import Key

Ratings = dict[str, dict[str, dict[str, int]]]
"""By criterion, then item code, then rater."""

_COLUMNS = ("rater", "item", "earlier", "query", "reply")
_RATING = re.compile(r"'?([1-5])([.,]0+)?")
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# A spreadsheet that expects another delimiter would start a cell here.
_BEFORE_INNER_FORMULA = re.compile(r'(?<=[,;|])(?=[ "]*[-+=@])')
_WORD_JOINER = "\u2060"


def write_sheet(path: Path, key: Key, criteria: Sequence[str], seed: int, delimiter: str) -> None:
    """Replies to one context are adjacent. Each rater gets another order of both."""
    rater, groups = path.stem, defaultdict(list)
    for code, item in sorted(key.items()):
        groups[item.context].append(code)
    shuffled = random.Random(f"{seed} {rater}").sample
    # The byte-order mark tells Excel that this is UTF-8.
    with path.open("x", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow([*_COLUMNS, *criteria])
        for (*turns, query), codes in shuffled(list(groups.items()), len(groups)):
            earlier = "\n".join(_cell("Earlier", turn) for turn in turns)
            for code in shuffled(codes, len(codes)):
                texts = earlier, _cell("Query", query), _cell("Reply", key[code].reply)
                writer.writerow([rater, code, *texts, *[""] * len(criteria)])


def read_sheets(paths: Iterable[Path], key: Key, criteria: Sequence[str]) -> Ratings:
    ratings: Ratings = {criterion: defaultdict(dict) for criterion in criteria}
    places: dict[tuple[str, str, str], str] = {}
    for path in paths:
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            raise UserError(f"{path}: a spreadsheet; save it as CSV in UTF-8")
        for line, row in read_table(path, "item", *criteria):
            place, code = f"{path}, line {line}", row["item"].lower()
            rater = row.get("rater") or path.stem
            for criterion in filter(row.get, criteria):
                _check_item(place, code, row.get("reply"), key)
                if rater in ratings[criterion][code]:
                    raise UserError(
                        f"{place}: {rater!r} also rated this item at "
                        f"{places[criterion, code, rater]}; remove one, or change the rater column"
                    )
                ratings[criterion][code][rater] = _rating(place, criterion, row[criterion])
                places[criterion, code, rater] = place
    return {criterion: dict(by_item) for criterion, by_item in ratings.items()}


def _cell(label: str, text: str) -> str:
    """After a label, no text is taken for a formula, number or date."""
    text = _CONTROLS.sub(" ", text).strip() or "(empty)"
    return f"{label}: {_BEFORE_INNER_FORMULA.sub(_WORD_JOINER, text)}"


def _check_item(place: str, code: str, reply: str | None, key: Key) -> None:
    if code not in key:
        raise UserError(f"{place}: the item {code!r:.40} is not in this study's key")
    if reply and _letters(reply) != _letters(_cell("Reply", key[code].reply)):
        raise UserError(
            f"{place}: this is not the reply of item {code}; was it edited, or were only some "
            "columns sorted?"
        )


def _letters(text: str) -> str:
    """What survives a spreadsheet's changes to quotes, spaces and case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _rating(place: str, criterion: str, cell: str) -> int:
    if not (match := _RATING.fullmatch(unicodedata.normalize("NFKC", cell))):
        raise UserError(
            f"{place}: {criterion} must be a whole number from 1 to 5, or empty, not {cell!r:.40}"
        )
    return int(match[1])
