"""A report as Markdown, and as its three files."""

from pathlib import Path

from dialog_latent.files import atomic
from dialog_latent.reporting import latex, markdown
from dialog_latent.reporting.comparison import Report
from dialog_latent.reporting.page import render

PAGE = "report.html"


def as_markdown(report: Report) -> str:
    parts = []
    for comparison in report.comparisons:
        if comparison.title:
            parts.append(f"### {markdown.escape(comparison.title)}\n")
        parts.append(f"{markdown.escape(comparison.verdict)}\n")
        parts += map(markdown.render, report.tables(comparison))
    return "\n".join([*parts, *map(markdown.render, report.published_apart)])


def write(report: Report, folder: Path) -> list[str]:
    """Returns the names of the files."""
    tables = [table for each in report.comparisons for table in report.tables(each)]
    tables += report.published_apart
    files = {
        "report.md": as_markdown(report),
        "report.tex": "\n".join([latex.PREAMBLE, *map(latex.render, tables)]),
        PAGE: render.page(report),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with atomic(folder / name) as partial:
            partial.write_text(content, encoding="utf-8")
    return list(files)
