"""Drops what nobody said: system prompts, tool traffic and stage directions."""

from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.messages import Conversation

_NEVER_SPEAK = {
    *("tool", "tool_call", "tool_calls", "tool_result", "tool_response", "ipython"),
    *("function", "function_call", "function_response", "observation"),
    *("scene directions", "stage directions"),
}


def drop_non_speakers(conversations: list[Conversation], out: Collector) -> None:
    roles = [
        [(message.speaker or "").casefold() for message in each.messages + each.references[:1]]
        for each in conversations
    ]
    dropped = set(_NEVER_SPEAK)
    if not _system_speaks(roles):
        dropped.add("system")
    if any("assistant" in each for each in roles):
        dropped.add("developer")
    for conversation, names in zip(conversations, roles, strict=True):
        if not dropped.isdisjoint(names):
            pairs = zip(conversation.messages, names, strict=False)
            kept = [message for message, name in pairs if name not in dropped]
            what = "system, tool and other unspoken messages dropped"
            out.counts[what] += len(conversation.messages) - len(kept)
            conversation.messages = kept


def _system_speaks(roles: list[list[str]]) -> bool:
    """Whether `system` is mostly someone's only partner, as in task-oriented corpora."""
    votes = 0
    for names in roles:
        if "system" in names:
            others = set(names) - _NEVER_SPEAK - {"system"}
            if len(others) > 1 or "" in others:
                votes -= 1
            elif others and "system" in names[names.index(others.pop()) :]:
                votes += 1
    return votes > 0
