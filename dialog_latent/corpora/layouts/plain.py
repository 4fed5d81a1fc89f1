"""Text files: DailyDialog's dialog a line, and a turn a line with blank lines between dialogs."""

import re
from itertools import groupby

from dialog_latent.corpora.layouts.collector import Collector, RawTurn

END_OF_TURN = "__eou__"
_LABELLED = re.compile(r"\s*(\w[\w .'’-]{0,29}?) ?(?::\s|:$|：|\t)(.*)")


def split_turns(line: str) -> list[RawTurn]:
    return [(text, None) for text in line.rstrip().removesuffix(END_OF_TURN).split(END_OF_TURN)]


def read_dailydialog(lines: list[str], out: Collector) -> None:
    out.layout, out.corpus = "DailyDialog text, one dialog a line", "dailydialog"
    for number, line in enumerate(lines, 1):
        if END_OF_TURN in line:
            if not line.rstrip().endswith(END_OF_TURN):
                out.counts[f"lines with no closing {END_OF_TURN}, which may be cut short"] += 1
            out.add(f"line {number}", split_turns(line))
        elif line.strip():
            raise out.error(f"line {number}", f"no {END_OF_TURN}, which ends each DailyDialog turn")


def read_blocks(lines: list[str], out: Collector) -> None:
    out.layout = "plain text, one turn a line"
    labelled = _has_speaker_labels(lines, out)
    if labelled:
        out.layout += ", each after its speaker's name"
    for blank, group in groupby(enumerate(lines, 1), key=lambda item: not item[1].strip()):
        if blank:
            continue
        block = list(group)
        where = f"line {block[0][0]}"
        if not labelled and len(block) > 1 and all("\t" in line.strip() for _, line in block):
            raise out.error(where, "looks like a table; add a header row, such as query and reply")
        out.add(where, [_turn(line, labelled) for _, line in block])


def _turn(line: str, labelled: bool) -> RawTurn:
    match = _LABELLED.match(line) if labelled else None
    return (match[2], match[1]) if match else (line, None)


def _has_speaker_labels(lines: list[str], out: Collector) -> bool:
    """Whether the lines start like "Ann: ", with names that recur."""
    matches = {n: _LABELLED.match(line) for n, line in enumerate(lines, 1) if line.strip()}
    names = [match[1] for match in matches.values() if match]
    if len(names) < 0.8 * len(matches) or len(set(names)) > max(2, len(names) // 2):
        return False
    for number, match in matches.items():
        if not match:
            raise out.error(f"line {number}", 'no "Name: " starts this line, unlike most others')
    return True
