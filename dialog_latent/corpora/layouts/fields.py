"""The names under which tables and JSON objects hold the parts of a dialog."""

from dialog_latent.corpora.tables import column_name
from dialog_latent.errors import UserError

_NAMES = {
    "conversation": (
        "conversation_id conversation conversation_no conv_id dialog_id dialogue_id dialog "
        "dialogue chat_id chat thread_id thread session_id session ticket_id ticket case_id "
        "call_id room_id channel_id id"
    ),
    "speaker": (
        "speaker role from author sender speaker_id user name author_role sender_role "
        "speaker_name sender_name author_name user_name username character actor who author_id "
        "sender_id"
    ),
    "text": "text utterance content message value body msg message_text parts",
    "turn": (
        "turn turn_id turn_index turn_number turn_no turn_idx utterance_idx utterance_index "
        "utterance_id message_index sequence seq utterance"
    ),
    "time": (
        "timestamp timestamp_ms created_at sent_at datetime date_time created create_time sent "
        "ts start_time time date"
    ),
    "query": (
        "query instruction line prompt question input context source user_message user_input "
        "user_query"
    ),
    "reply": "reply response answer output completion target bot_response bot_reply bot_message",
    "history": "history chat_history",
    "references": "references responses",
    "turns": "turns messages dialog dialogue conversation conversations utterances",
    "speakers": "speakers",
    "weight": "weight",
    "labels": "labels",
    "situation": "situation",
    "personas": "personas",
    "persona": "persona",
    "knowledge": "knowledge",
    "ignore": "",
}
NAMES = {field: names.split() for field, names in _NAMES.items()}
"""For each field, its names in order of preference."""

ASKERS = ("user", "human", "customer")
ANSWERERS = ("assistant", "bot", "agent", "gpt")
"""A query and its reply may be in columns named after their speakers."""

EXPECTED = "query and reply; conversation, speaker and text; or turns"
HOW_TO_NAME = "name yours with --columns, as in --columns query=asked,reply=said"

_JOINABLE = ("conversation", "text", "time", "query", "reply", "labels", "situation", "ignore")

Columns = dict[str, tuple[str, ...]]
"""The columns that hold each field."""


def parse_columns(option: str) -> Columns:
    """`--columns`, with each column as `column_name` spells it."""
    chosen: Columns = {}
    for item in filter(str.strip, option.split(",")):
        field, _, titles = item.partition("=")
        field, columns = field.strip().lower(), tuple(map(column_name, titles.split("+")))
        if not all(columns):
            raise UserError(f"--columns: write FIELD=COLUMN, as in text=body, not {item!r}")
        if field not in NAMES:
            raise UserError(f"--columns: no field is called {field!r}; use {', '.join(NAMES)}")
        if field in chosen or (len(columns) > 1 and field not in _JOINABLE):
            cure = "join them with +" if field in _JOINABLE else "it takes one"
            raise UserError(f"--columns: {field} is given several columns; {cure}")
        chosen[field] = columns
    return chosen


def named(columns: Columns) -> set[str]:
    return {column for names in columns.values() for column in names}
