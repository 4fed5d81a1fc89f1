"""The most that a corpus may hold. Each is far above real use; past it, reading stops."""

from dialog_latent.errors import UserError

MAX_BYTES = 2_000_000_000
"""Of all the files of one corpus, archives and what they unpack to."""
MAX_FILES = 200_000
MAX_ARCHIVE_DEPTH = 4
MAX_LINE_CHARACTERS = 1_000_000
"""JSON is exempt, since a whole corpus is often one line of it."""
MAX_TURN_CHARACTERS = 100_000
MAX_TURNS = 100_000
"""In one dialog."""


def check(where: str, amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise UserError(f"{where}: over the limit of {limit:,} {what}")
