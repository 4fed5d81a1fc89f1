"""Text with a turn a line, and blank lines between dialogs."""

import re
from collections import Counter
from itertools import groupby

from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.foreign import refuse_stamped
from dialog_latent.corpora.layouts.messages import Conversation, Message
from dialog_latent.corpora.layouts.roles import drop_non_speakers
from dialog_latent.corpora.layouts.separated import SEPARATORS

Block = list[tuple[int, str]]
"""One dialog's lines, with their numbers."""

_LABELLED = re.compile(
    r"""
    \s* (?: \#+\  | \*\* | (?P<irc><)(?!unk>) )?
    (?P<name> \w[\w\ .'’-]{0,29}? )
    (?: \ ?[\[(] \d[\d:./,\ AaPpMm-]{3,24} [\])] )?         # a time
    (?(irc) >\s | \ ?(?: :\*\* | \*\*: | :\s | :$ | ： | \t ) )
    (?P<text> .* )
    """,
    re.VERBOSE,
)
_END_TOKEN = re.compile(r"(?:<\|endoftext\|>|</s>|<eos>)\s*$")
_RULE = re.compile(r"-{3,}|={3,}|\*{3,}|")
_MOST_NAME_WORDS = 3


def find_blocks(lines: list[str]) -> list[Block]:
    def is_gap(item: tuple[int, str]) -> bool:
        return item[1].strip() in SEPARATORS or _RULE.fullmatch(item[1].strip()) is not None

    blocks = [list(block) for gap, block in groupby(enumerate(lines, 1), is_gap) if not gap]
    return [[(number, _END_TOKEN.sub("", line)) for number, line in block] for block in blocks]


def read_blocks(blocks: list[Block], out: Collector) -> None:
    speakers = _speakers(blocks)
    out.layout = "plain text, one turn a line"
    if speakers:
        out.layout = "plain text, each turn after its speaker's name"
    else:
        refuse_stamped([line for block in blocks for _, line in block], out.name)
    conversations = []
    for block in blocks:
        where = f"line {block[0][0]}"
        if speakers:
            messages = _labelled(block, speakers, out)
        elif len(block) > 1 and all("\t" in line.strip() for _, line in block):
            raise out.error(where, "looks like a table; add a header row, such as query and reply")
        else:
            messages = [Message(line) for _, line in block]
        conversations.append(Conversation(where, messages))
    drop_non_speakers(conversations, out)
    for conversation in conversations:
        out.add(conversation)


def _labelled(block: Block, speakers: set[str], out: Collector) -> list[Message]:
    """A line that starts with no speaker's name carries on the message before it."""
    said: list[tuple[str, list[str]]] = []
    for number, line in block:
        match = _LABELLED.match(line)
        if match and match["name"] in speakers:
            said.append((match["name"], [match["text"]]))
        elif said:
            said[-1][1].append(line)
            out.counts["lines joined to the message above"] += 1
        else:
            raise out.error(f"line {number}", 'no "Name: " starts this dialog, unlike the others')
    return [Message("\n".join(lines), speaker) for speaker, lines in said]


def _speakers(blocks: list[Block]) -> set[str]:
    """The names that start lines as "Ann: " does, if they recur or open every dialog."""
    names = [
        [match["name"] if (match := _LABELLED.match(line)) else None for _, line in block]
        for block in blocks
    ]
    counts = Counter(name for block in names for name in block if name)
    labelled, lines = counts.total(), sum(map(len, blocks))
    if len(counts) > max(2, labelled // 2):
        is_table = any("\t" in line.strip() for block in blocks for _, line in block)
        short = {name for name in counts if len(name.split()) <= _MOST_NAME_WORDS}
        opens_all = all(block[0] in short for block in names)
        return short if opens_all and 2 * labelled > lines and not is_table else set()
    if labelled == lines:
        return set(counts)
    openers = [block[0] for block in names if block[0]]
    if len(counts) < 2 or (2 * labelled < lines and 2 * len(openers) <= len(blocks)):
        return set()
    # Among wrapped lines, a word that starts only one, such as "Note: ", is part of a message.
    return {name for name, count in counts.items() if count > 1 or len(counts) == 2} | set(openers)
