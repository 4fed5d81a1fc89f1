"""The names under which tables and JSON objects hold the parts of a dialog."""

from collections.abc import Collection

_NAMES = {
    "turns": "turns messages dialog dialogue conversation conversations utterances utts",
    "text": "text utterance content message value",
    "speaker": "speaker role from author sender speaker_id user name",
    "conversation": (
        "conversation_id conversation conversation_no conv_id dialog_id dialogue_id dialog "
        "dialogue chat_id chat thread_id thread session_id session id"
    ),
    "order": "turn turn_id turn_index turn_number turn_no utterance_idx utterance_id",
    "query": "query line prompt question input context source",
    "reply": "reply response answer output completion target",
    "references": "references",
}
NAMES = {field: names.split() for field, names in _NAMES.items()}
"""For each field, its names in order of preference."""

EXPECTED = "query and reply; conversation, speaker and text; or turns"


def find(columns: Collection[str]) -> dict[str, list[str]]:
    """For each field that `columns` could hold, the candidates."""
    found = {field: [name for name in names if name in columns] for field, names in NAMES.items()}
    return {field: names for field, names in found.items() if names}


def is_header(columns: Collection[str]) -> bool:
    """Whether these columns hold a pair, or an utterance, in each row."""
    found = find(columns).keys()
    return found >= {"query", "reply"} or found >= {"conversation", "text"}


def has_turns(columns: Collection[str]) -> bool:
    return "turns" in find(columns)
