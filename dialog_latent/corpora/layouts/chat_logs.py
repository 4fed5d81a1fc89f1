"""Logs in which each message starts with its time: WhatsApp's exports, IRC and the like."""

import re

from dialog_latent.corpora.layouts.collector import Collector
from dialog_latent.corpora.layouts.messages import Conversation, Message
from dialog_latent.corpora.layouts.ordering import cut_at_silences, put_in_order

_DATE = r"\d{1,4}[./年년-] ?\d{1,2}[./月월-] ?\d{1,4}[.日일]?"
_HALVES = {
    **dict.fromkeys(("上午", "凌晨", "清晨", "早上", "午前", "오전"), "AM"),
    **dict.fromkeys(("下午", "中午", "傍晚", "晚上", "午後", "오후"), "PM"),
}
_CLOCK = r"\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?Z?"
_STAMPED = re.compile(
    rf"\u200e?[\[(]?(?:(?P<date>{_DATE}),?[\sT])?(?:(?P<half>{'|'.join(_HALVES)})\s?)?"
    rf"(?P<clock>{_CLOCK})(?:, (?P<after>{_DATE}))?"
    r"(?P<end>[\])]|\s[-–])?\s+(?P<rest>.*)"
)
_SAID = re.compile(r"<[@+ ]?([^<>\s]{1,40})>\s?(.*)|([^:]{1,60}):(?:\s(.*)|$)")
# WhatsApp on iOS starts its own notices with a left-to-right mark.
_NOT_TYPED = re.compile(
    r"\u200e.*|<[^<>]*(?:omitted|ausgeschlossen|omis|omitido|oculto|omessi|attached:[^<>]*)>"
    r"|.*\(file attached\)|(?:This message was|You) deleted(?: this message)?\.?"
)
_QUOTE = re.compile('["“”„«»「」]')
_EDITED = re.compile(r"\s?\u200e?<This message was edited>$")


def is_chat_log(lines: list[str]) -> bool:
    filled = [line for line in lines[:1000] if line.strip()]
    stamped = [match for line in filled if (match := _STAMPED.match(line))]
    said = sum(1 for match in stamped if _SAID.match(match["rest"]))
    starts = any(_STAMPED.match(line) for line in filled[:1])
    return said > 1 and 2 * said >= len(stamped) and (starts or 2 * said > len(filled))


def read_chat_log(lines: list[str], out: Collector) -> None:
    out.layout = "a chat log, each message after its time and its speaker's name"
    first = next(match for line in lines if (match := _STAMPED.match(line)))
    entries: list[tuple[str, str, list[str]]] = []
    for number, line in enumerate(lines, 1):
        match = _STAMPED.match(line)
        if match and all(bool(match[part]) == bool(first[part]) for part in ("date", "end")):
            clock = re.sub(r"(?<=\d)\.(?=\d)", ":", match["clock"])
            clock = re.sub(r"[\s.]", "", clock) + _HALVES.get(match["half"], "")
            date = "-".join(re.findall(r"\d+", match["date"] or match["after"] or ""))
            time = f"{date} {clock}".strip()
            entries.append((f"line {number}", time, [match["rest"]]))
        elif entries:
            entries[-1][2].append(line)
        elif line.strip():
            out.counts["lines above the first message passed over"] += 1

    chat = Conversation(entries[0][0], [])
    for where, time, (start, *more) in entries:
        said = _SAID.match(start)
        text = (said[2] or said[4] or "") if said else ""
        # A colon inside quotes follows no name, as in: Ann changed the subject to "Plan: Friday".
        is_quoted = said and len(_QUOTE.findall(said[3] or "")) % 2
        if said and not is_quoted and not _NOT_TYPED.fullmatch(text.strip()):
            text = _EDITED.sub("", "\n".join([text, *more]).strip())
            speaker = (said[1] or said[3]).strip("~\u202a\u202c\u202f ")
            chat.messages.append(Message(text, speaker, where=where, time=time))
        else:
            out.counts["notices, attachments and deleted messages dropped"] += 1
    # A phone's clock may jump back, so only a log that is wholly newest first is reordered.
    put_in_order([chat], out, only_reverse=True)
    for conversation in cut_at_silences(chat, out):
        out.add(conversation)
