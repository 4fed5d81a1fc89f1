"""A dialog on one line, with a mark after each turn: DailyDialog's, or a language model's."""

from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.messages import Conversation, Message

END_OF_UTTERANCE = "__eou__"
_END_OF_TURN = "__eot__"
"""In the Ubuntu corpus, where a turn has several utterances."""
NEVER_TEXT = (_END_OF_TURN, END_OF_UTTERANCE, "<|endoftext|>")
SEPARATORS = (*NEVER_TEXT, "</s>", "<eos>", "[SEP]", "|||")


def find_separator(line: str) -> str | None:
    if line.lstrip().startswith("[") and line.rstrip().endswith(("']", '"]', "}]")):
        return None
    return next((separator for separator in SEPARATORS if separator in line), None)


def file_separator(lines: list[str]) -> str | None:
    """A mark that could also be someone's text counts only if it parts most lines."""
    filled = [line.strip() for line in lines if line.strip()]
    for separator in SEPARATORS:
        if separator in (_END_OF_TURN, END_OF_UTTERANCE):
            if any(separator in line for line in filled):
                return separator
            continue
        parted = sum(separator in line.removesuffix(separator) for line in filled)
        if parted > (0 if separator in NEVER_TEXT else len(filled) / 2):
            return separator
    return None


def split_turns(line: str, separator: str) -> list[Message]:
    if separator == _END_OF_TURN:
        line = line.replace(f" {END_OF_UTTERANCE}", "")
    return [Message(text) for text in line.rstrip().removesuffix(separator).split(separator)]


def read_separated(lines: list[str], separator: str, out: Collector) -> None:
    out.layout = f"one dialog a line, with {separator} between turns"
    for number, line in enumerate(lines, 1):
        if line.strip():
            out.add(Conversation(f"line {number}", split_turns(line, separator)))
