"""Normal spacing for text that was stored with a space around every mark, as DailyDialog is."""

from collections.abc import Iterable

import regex

from dialog_latent.text import readable

_REPAIRS = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=[a-zA-Z] ?)。", ". "),
        (r"([.?!])(?<=(?:[A-Za-z'][a-z]|\bI).)(?=[A-Z](?:[a-z]|\b))", r"\1 "),
        (r"(?<=\d) ?: (?=[0-5]\d\b)", ":"),
        (r"(?<=\d) , (?=\d\d0\b)", ","),
        (r"(?<=\d) \. (?=\d{1,2}\b(?!:))", "."),
        (r"(?i)(?<![a-z'])([ap](?= ?\. m\b)|e(?= ?\. g\b)|i(?= ?\. e\b)) ?\. ", r"\1."),
        (r"(?<![\w'])([A-HJ-Z]) ?\. (?=[A-HJ-Z]\b(?!'))", r"\1."),
        (r"(?<=\b[Cc]) ?\+ \+", "++"),
        (r"(?<=\w) / (?=\w)", "/"),
        (r"(?<=\d) - (?=\w)", "-"),
        (r" - - ", " -- "),
        (r'(?<!\S)" ([^"]*) "(?!\w)', r'"\1"'),
        (r"(?<!\S)' ((?:[^']|\b'\b)*?) '(?!\w)", r"'\1'"),
        (r"(?<=s) '(?!\w)", "'"),
        (r" (?=[.,!?;:%)\]”…]+(?!\w))", ""),
        (r"(?<=[(\[“]) |(?<=[$£€¥#]) (?=\d)", ""),
    )
]
_LOOSE_STOP, _TIGHT_STOP = regex.compile(r"\w [.,](?!\S)"), regex.compile(r"\w[.,](?!\S)")


def mend(text: str) -> str:
    """`I ’ m free at 8 : 30 .` becomes `I'm free at 8:30.` Normal English stays as it is."""
    text = " ".join(readable.normalize(text).split())
    for pattern, replacement in _REPAIRS:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())


def is_loose(texts: Iterable[str]) -> bool:
    """Whether most full stops and commas have a space before them, as nobody types them."""
    text = "\n".join(texts)
    return len(_LOOSE_STOP.findall(text)) > len(_TIGHT_STOP.findall(text))
