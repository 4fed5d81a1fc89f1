"""Where every layout hands in its dialogs, so that all are tidied, limited and counted alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from dialog_latent.corpora import limits
from dialog_latent.corpora.dialog import Dialog, Turn
from dialog_latent.errors import UserError

RawTurn = tuple[str, str | None]
"""Text and speaker. Where no speaker is given, two alternate."""

_SURROGATE = re.compile("[\ud800-\udfff]")


def tidy(text: str) -> str:
    """Undoes what depends only on how a file was typed or saved."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\ufeff", ""))
        text = text.replace("’", "'").replace("‘", "'")
    return text.strip() if text.isprintable() else " ".join(text.split())


class Collector:
    def __init__(self, name: str) -> None:
        self.name = name
        self.layout = ""
        """What the file was understood to be."""
        self.corpus = "custom"
        """The public corpus that the layout belongs to, if any."""
        self.dialogs: list[Dialog] = []
        self.counts: Counter[str] = Counter()

    def error(self, where: str, cause: str) -> UserError:
        return UserError(f"{self.name}, {where}: {cause}")

    def add(self, where: str, turns: Iterable[RawTurn], references: Iterable[RawTurn] = ()) -> None:
        where = f"{self.name}, {where}"
        references = list(references)
        turns = list(turns)
        limits.check(where, len(turns) + len(references), limits.MAX_TURNS, "turns in a dialog")
        dialog = Dialog(
            self._turns(where, turns, "AB"), self._turns(where, references, "AB"[len(turns) % 2])
        )
        if references and not (dialog.turns and dialog.references):
            raise UserError(
                f"{where}: the {'references are' if dialog.turns else 'context is'} empty"
            )
        if not dialog.turns:
            self.counts["empty dialogs dropped"] += 1
            return
        if len(dialog.turns) == 1 and not references:
            self.counts["dialogs of one turn, which give no pair"] += 1
        self.dialogs.append(dialog)

    def _turns(self, where: str, turns: list[RawTurn], speakers: str) -> tuple[Turn, ...]:
        kept = []
        for index, (text, speaker) in enumerate(turns):
            limits.check(where, len(text), limits.MAX_TURN_CHARACTERS, "characters in a turn")
            if not text.isascii() and _SURROGATE.search(text):
                raise UserError(f"{where}: holds half of a character (a lone surrogate)")
            if text := tidy(text):
                kept.append(Turn(text, speaker or speakers[index % len(speakers)]))
            else:
                self.counts["empty turns dropped"] += 1
        return tuple(kept)
