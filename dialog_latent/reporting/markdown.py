"""Tables as Markdown that also lines up in a terminal."""

import re

from dialog_latent.reporting.table import Cell, Table

# An underscore inside a word is not emphasis, and metric keys are full of them.
_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def render(table: Table) -> str:
    rows = [[escape(heading.title) for heading in table.headings]]
    for title, section in table.sections.items():
        if title:
            rows.append([f"*{escape(title)}*", *[""] * (len(table.headings) - 1)])
        rows += [[_cell(cell) for cell in row] for row in section]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    lines = []
    for label, *cells in rows:
        padded = [label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]
        lines.append(f"| {' | '.join(padded)} |")
    paragraphs = ["\n".join(lines), *map(escape, table.notes)]
    if table.signature:
        code = " ".join(table.signature.replace("`", "'").split())
        paragraphs.append(f"Signature: `{code}`")
    return "\n\n".join(paragraphs) + "\n"


def _cell(cell: Cell) -> str:
    text = f"**{escape(cell.text)}**" if cell.bold else escape(cell.text)
    return " ".join(filter(None, [text, cell.margin and f"±{cell.margin}", cell.mark]))
