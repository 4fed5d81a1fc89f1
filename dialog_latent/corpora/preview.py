"""A dialog as it was understood, for the user to check."""

from dialog_latent.corpora.dialog import Dialog, Turn

_WIDTH = 90


def preview(dialog: Dialog, max_turns: int = 6) -> str:
    """A few lines. Where only some turns are replies to learn, a star marks those."""
    turns = dialog.turns + dialog.references[:1]
    learned = [
        turn.learn and index >= (len(dialog.turns) if dialog.references else 1)
        for index, turn in enumerate(turns)
    ]
    marked = not all(learned[1:])
    lines = ["the first dialog starts" + (" (* marks a reply to learn):" if marked else ":")]
    background = {
        "situation": dialog.situation,
        **dict(dialog.labels),
        **{f"persona of {name}": " ".join(persona) for name, persona in dialog.personas},
        "knowledge": f"{len(dialog.knowledge):,} facts" if dialog.knowledge else "",
    }
    lines += [f"  ({name}: {_cut(value)})" for name, value in background.items() if value]
    for turn, learn in zip(turns[:max_turns], learned, strict=False):
        lines.append(f"{'*' if marked and learn else ' '} {_line(turn)}")
    return "\n".join(lines)


def _line(turn: Turn) -> str:
    labels = ", ".join(f"{name}: {value}" for name, value in turn.labels)
    return f"{turn.speaker}: {_cut(turn.text)}" + (f"  ({_cut(labels)})" if labels else "")


def _cut(text: str) -> str:
    return text if len(text) <= _WIDTH else text[: _WIDTH - 3] + "..."
