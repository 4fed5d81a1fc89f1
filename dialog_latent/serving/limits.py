"""The most that one request may ask of the server, which all visitors share."""

from typing import Any

from dialog_latent.errors import UserError

MAX_BYTES = 65_536
MAX_TURNS = 50
MAX_TURN_CHARACTERS = 1000
MAX_RESPONSES = 50
MAX_CONNECTIONS = 256
CLIENT_SECONDS = 10
"""How long a client may take over a whole request, from connecting or from its last answer."""

_TEXT_KEYS = (
    *("context", "speakers", "reconstruct", "interpolate", "candidates"),
    *("speaker", "addressee", "persona", "situation", "labels", "knowledge"),
)


def check_limits(inputs: dict[str, Any]) -> None:
    """Values of the wrong type are left for the predictor to refuse."""
    for key in _TEXT_KEYS:
        texts = inputs[key] if isinstance(inputs.get(key), list) else [inputs.get(key)]
        if len(texts) > MAX_TURNS:
            raise UserError(f'"{key}" has {len(texts)} entries, over the limit of {MAX_TURNS}')
        if any(_characters(text) > MAX_TURN_CHARACTERS for text in texts):
            raise UserError(f'"{key}" has text over the limit of {MAX_TURN_CHARACTERS} characters')
    for key in ("num_responses", "sample", "steps"):
        if isinstance(inputs.get(key), int) and inputs[key] > MAX_RESPONSES:
            raise UserError(f'"{key}" is over the limit of {MAX_RESPONSES}')


def _characters(text: Any) -> int:
    """Labels and facts are objects of fields."""
    return len(text if isinstance(text, str) else str(text))
