"""Messages and conversations as a file holds them, before they are ordered and tidied."""

from dataclasses import dataclass, field
from typing import Any

from dialog_latent.corpora.dialog import Fact, Labels


@dataclass(slots=True)
class Message:
    text: str
    speaker: str | None = None
    """Where no speaker is given, two alternate."""
    labels: Labels = ()
    learn: bool = True
    where: str = ""
    turn: str = ""
    time: str = ""
    row: object = None
    """What a query and its reply share when they are read from one row."""
    rest: dict[str, Any] | None = None
    """Its cells that hold no known field."""


@dataclass(slots=True)
class Conversation:
    where: str
    messages: list[Message]
    references: list[Message] = field(default_factory=list)
    personas: dict[str, tuple[str, ...]] = field(default_factory=dict)
    situation: str = ""
    labels: Labels = ()
    knowledge: tuple[Fact, ...] = ()
    is_pair: bool = False
    """Whether it is a query with its reply, and of no use without both."""
    part_of: str = ""
    rest: dict[str, Any] | None = None


def last_speaker(messages: list[Message]) -> str:
    return (messages[-1].speaker if messages else None) or "BA"[len(messages) % 2]


def other_speaker(messages: list[Message]) -> str | None:
    """Who answers the last of these messages, if they tell."""
    if not messages or (last := messages[-1].speaker) is None:
        return None
    others = (message.speaker for message in reversed(messages) if message.speaker != last)
    return next(others, "assistant" if last == "user" else None)
