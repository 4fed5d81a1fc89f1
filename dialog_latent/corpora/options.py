"""What a user may say about how a corpus is to be read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """Each as typed on the command line. An empty one is not given."""

    columns: str = ""
    """Which column holds what, such as `conversation=season+episode,speaker=who,text=body`."""
    encoding: str = ""
    """Of text files. By default UTF-8, or UTF-16 in a file that says so."""
    reply_as: str = ""
    """The one speaker whose replies are learned."""


DEFAULTS = ReadOptions()
