"""Turns what a model generates into replies that may be given."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import NamedTuple

from torch import Tensor

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.models.reply_options import MAX_DIVERSITY, MAX_RESPONSES, ReplyOptions
from dialog_latent.text.placeholders import fill

_MORE = 4
"""Each further attempt generates this many times as many replies."""
_ROWS_AT_ONCE = 2560


class Generated(NamedTuple):
    """`num_responses` rows for each context in turn."""

    sentences: list[list[int]]
    codes: Tensor | None = None
    """The latent codes that were decoded, if the model has any."""


class Reply(NamedTuple):
    text: str
    code: Tensor | None


def finished_replies(
    generate: Callable[[Sequence[Example], ReplyOptions], Generated],
    to_text: Callable[[Sequence[int]], str],
    examples: Sequence[Example],
    options: ReplyOptions,
    persistent: bool,
) -> list[list[Reply]]:
    """`num_responses` replies for each example, with their placeholders filled.

    A reply that cannot be filled is not given. If `persistent`, more are generated in its place.
    Those that are found are repeated if they are too few, so only an example with none is short.
    """
    wanted = options.num_responses
    found: list[list[Reply]] = [[] for _ in examples]
    for number, attempt in enumerate(_attempts(options) if persistent else [options]):
        short = [row for row, replies in enumerate(found) if len(replies) < wanted]
        draws = attempt.num_responses
        at_once = _ROWS_AT_ONCE // draws if number else max(1, len(short))
        for start in range(0, len(short), at_once):
            rows = short[start : start + at_once]
            sentences, codes = generate([examples[row] for row in rows], attempt)
            for place, row in enumerate(rows):
                details, given = examples[row].details(), {reply.text for reply in found[row]}
                for draw in range(place * draws, (place + 1) * draws):
                    text = _finished(to_text(sentences[draw]), details)
                    if text is not None and text not in given:
                        found[row].append(Reply(text, None if codes is None else codes[draw]))
    return [list(islice(cycle(replies), wanted)) for replies in found]


def _finished(text: str, details: dict[str, str] | None) -> str | None:
    if "<unk>" in text.lower():  # A model that writes pieces can spell it.
        return None
    return text if details is None else fill(text, details) or None


def _attempts(options: ReplyOptions) -> list[ReplyOptions]:
    """The same options with more replies; and at last with more noise too."""
    more = min(_MORE * options.num_responses + _MORE, MAX_RESPONSES)
    most = min(_MORE * more, MAX_RESPONSES)
    noisier = min(max(1.0, 1.25 * options.diversity), MAX_DIVERSITY)
    return [
        options,
        replace(options, num_responses=more),
        replace(options, num_responses=most, diversity=noisier),
    ]
