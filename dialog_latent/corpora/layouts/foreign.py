"""Layouts that are not read, and whose markup must not be taken for speech."""

import re

from dialog_latent.errors import UserError

_SIGNS = {
    "the Cornell Movie-Dialogs corpus": r" \+\+\+\$\+\+\+ ",
    "YAML": r"^ *- - \S|^(?:conversations|nlu|stories): *\n *- ",
    "a subtitle file": r"^[\d:.,]{9,12} --> [\d:.,]{9,12}",
    "HTML or XML": r"\A\s*<(?:\?xml|!doctype|html|aiml)|\A\s*<(\w+)[^<>\n]*>\s*<\w",
    "an RTF document": r"\A\{\\rtf",
    "a mailbox": r"\AFrom \S+ .*\n[\w-]+: ",
    "a chat template": r"<\|(?:im_start|start_header_id|user)\|>|\[/INST\]|<start_of_turn>",
}
_DAY = r"\d{1,4}\D ?\d{1,2}\D ?\d{1,4}"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:\s?[AP]M)?"
_STAMP = re.compile(
    rf"\W{{0,2}}{_DAY}\D{{1,8}}{_CLOCK}"  # a date and time open the line,
    rf"|\W?{_CLOCK}[\t\]]"  # or a time set apart does,
    rf"|.{{1,40}}(?:\s\s|\t| [—-] |\[)(?:{_DAY},? |\w+ at )?{_CLOCK}\]?\s*$"  # or ends it
)


def refuse_foreign(lines: list[str], name: str, suffix: str) -> None:
    top = "\n".join(line[:1000] for line in lines[:50]) + "\n"
    for layout, sign in _SIGNS.items():
        if re.search(sign, top, re.MULTILINE | re.IGNORECASE) or (
            layout == "YAML" and suffix in (".yml", ".yaml")
        ):
            raise _unreadable(name, layout)


def refuse_stamped(lines: list[str], name: str) -> None:
    """Of lines that would each be taken for a turn."""
    top = lines[:1000]
    stamped = sum(1 for line in top if _STAMP.match(line[:200]))
    if stamped > 1 and 10 * stamped >= len(top):
        raise _unreadable(name, "a chat log with its times laid out as by Discord, LINE or Slack")


def _unreadable(name: str, layout: str) -> UserError:
    return UserError(
        f"{name}: looks like {layout}, which cannot be read; convert it to JSON Lines, "
        'with {"turns": ["Hello.", "Hi."]} for each dialog'
    )
