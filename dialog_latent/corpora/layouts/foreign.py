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


def refuse_foreign(lines: list[str], name: str, suffix: str) -> None:
    top = "\n".join(line[:1000] for line in lines[:50]) + "\n"
    for layout, sign in _SIGNS.items():
        if re.search(sign, top, re.MULTILINE | re.IGNORECASE) or (
            layout == "YAML" and suffix in (".yml", ".yaml")
        ):
            raise UserError(
                f"{name}: looks like {layout}, which cannot be read; convert it to JSON Lines, "
                'with {"turns": ["Hello.", "Hi."]} for each dialog'
            )
