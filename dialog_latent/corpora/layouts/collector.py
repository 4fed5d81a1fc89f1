"""Where every layout hands in its dialogs, so that all are tidied, limited and counted alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from dialog_latent.corpora import limits
from dialog_latent.corpora.dialog import Dialog, Fact, Labels, Turn
from dialog_latent.corpora.layouts.fields import Columns
from dialog_latent.corpora.layouts.messages import Conversation, Message
from dialog_latent.errors import UserError

_SURROGATE = re.compile("[\ud800-\udfff]")


def tidy(text: str) -> str:
    """Undoes what depends only on how a file was typed or saved."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\ufeff", ""))
        text = text.replace("’", "'").replace("‘", "'")
    return text.strip() if text.isprintable() else " ".join(text.split())


class Collector:
    def __init__(self, name: str, columns: Columns) -> None:
        self.name = name
        self.columns = columns
        """Those that the user named."""
        self.layout = ""
        """What the file was understood to be."""
        self.corpus = "custom"
        """The public corpus that the layout belongs to, if any."""
        self.dialogs: list[Dialog] = []
        self.counts: Counter[str] = Counter()
        self.unused: dict[str, None] = {}
        """The columns that nothing was read from."""
        self._spellings: dict[str, str] = {}
        self._tidied_labels: dict[Labels, Labels] = {}

    def error(self, where: str, cause: str) -> UserError:
        return UserError(f"{self.name}, {where}: {cause}")

    def add(self, conversation: Conversation) -> None:
        where = f"{self.name}, {conversation.where}"
        messages, references = conversation.messages, conversation.references
        limits.check(where, len(messages) + len(references), limits.MAX_TURNS, "turns in a dialog")
        if conversation.is_pair:
            if not all(any(m.text.strip() for m in side) for side in (messages, references)):
                self.counts["rows with an empty query or reply dropped"] += 1
                return
            if len(messages) == len(references) == 1:
                messages, references = messages + references, []
        dialog = Dialog(
            self._turns(where, messages, "AB"),
            self._turns(where, references, "AB"[len(messages) % 2]),
            tuple(
                (self._speaker(where, name), tuple(filter(None, self._texts(where, persona))))
                for name, persona in sorted(conversation.personas.items())
            ),
            self._text(where, conversation.situation),
            self._labels(where, conversation.labels),
            tuple(self._fact(where, fact) for fact in conversation.knowledge),
            conversation.part_of,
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

    def _turns(self, where: str, messages: list[Message], speakers: str) -> tuple[Turn, ...]:
        kept = []
        for index, message in enumerate(messages):
            if text := self._text(where, message.text):
                speaker = self._speaker(where, message.speaker or speakers[index % len(speakers)])
                kept.append(Turn(text, speaker, self._labels(where, message.labels), message.learn))
            else:
                self.counts["empty turns dropped"] += 1
        return tuple(kept)

    def _speaker(self, where: str, name: str) -> str:
        """Names that differ only in case are one, spelled as it first was."""
        if name not in self._spellings:
            tidied = self._text(where, name)
            self._spellings[name] = self._spellings.setdefault(tidied.casefold(), tidied)
        return self._spellings[name]

    def _labels(self, where: str, labels: Labels) -> Labels:
        if labels not in self._tidied_labels:
            tidied = {self._text(where, name): self._text(where, value) for name, value in labels}
            self._tidied_labels[labels] = tuple(sorted(item for item in tidied.items() if item[1]))
        return self._tidied_labels[labels]

    def _fact(self, where: str, fact: Fact) -> Fact:
        if isinstance(fact, str):
            return self._text(where, fact)
        return tuple((self._text(where, name), self._text(where, value)) for name, value in fact)

    def _texts(self, where: str, texts: Iterable[str]) -> list[str]:
        return [self._text(where, text) for text in texts]

    def _text(self, where: str, text: str) -> str:
        limits.check(where, len(text), limits.MAX_TURN_CHARACTERS, "characters in a turn")
        if not text.isascii() and _SURROGATE.search(text):
            raise UserError(f"{where}: holds half of a character (a lone surrogate)")
        return tidy(text)
