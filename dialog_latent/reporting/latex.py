"""Tables as LaTeX, for a document that loads booktabs and graphicx."""

from dialog_latent.reporting.table import Cell, Table

PREAMBLE = "% Needs \\usepackage{booktabs,graphicx}\n"

_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        # Braces keep a row's first character from being read as an argument of the \\ before it.
        **{character: "{" + character + "}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}\allowbreak{}",
        "±": r"$\pm$",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
        "▽": r"$\bigtriangledown$",
        "–": r"\textendash{}",
    }
)


def escape(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES).replace("--", "-{}-")


def render(table: Table) -> str:
    width = len(table.headings)
    lines = [r"\begin{tabular}{l" + "r" * (width - 1) + "}", r"\toprule"]
    if table.groups:
        spans, rules, end = [], [], 0
        for name, size in table.groups:
            spans.append(rf"\multicolumn{{{size}}}{{c}}{{{escape(name)}}}")
            rules.append(rf"\cmidrule(lr){{{end + 1}-{end + size}}}" if name else "")
            end += size
        lines += [_row(spans), "".join(rules)]
    lines.append(_row([escape(heading.short) for heading in table.headings]))
    for title, rows in table.sections.items():
        lines.append(r"\midrule")
        if title:
            lines.append(_row([rf"\multicolumn{{{width}}}{{l}}{{\emph{{{escape(title)}}}}}"]))
        lines += [_row([_cell(cell) for cell in row]) for row in rows]
    lines += [r"\bottomrule", r"\end{tabular}}"]

    caption = [*table.notes, f"Signature: {table.signature}" if table.signature else ""]
    shrink = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    caption_text = escape(" ".join(caption)) or "How the runs were made."
    lines = [r"\begin{table*}", r"\centering", shrink, *lines, rf"\caption{{{caption_text}}}"]
    return "\n".join([*lines, r"\end{table*}", ""])


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell) -> str:
    text = rf"\textbf{{{escape(cell.text)}}}" if cell.bold else escape(cell.text)
    margin = rf"{{\scriptsize\,$\pm${cell.margin}}}" if cell.margin else ""
    return text + margin + escape(cell.mark)
