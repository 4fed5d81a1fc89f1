import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dialog_latent.reporting import latex, markdown
from dialog_latent.reporting.table import Cell, Table

labels = st.text("ab \n\\`*_[]()<>|&~$#!%{}^-;", max_size=12).map("x{}x".format)
quick = settings(derandomize=True, deadline=None, max_examples=100)


def table(label):
    return Table.simple(["Model", "Score"], [[Cell(label), Cell("1")]])


@quick
@given(labels)
def test_text_stays_text_in_markdown(label):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown.render(table(label)))
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for cell in cells for child in cell} == {"text"}
    texts = ["".join(child.content for child in cell) for cell in cells]
    assert texts == ["Model", "Score", " ".join(label.split()), "1"]


@quick
@given(labels)
def test_text_stays_text_in_latex(label):
    harmless = r"\\[&%$#_{}]|\\(text[a-z]+|allowbreak)\{\}|\{[][*]?\}"
    assert not set(re.sub(harmless, "", latex.escape(label))) & set("\\&%$#_{}~^[]\n")
    assert latex.escape(label) + r" & 1 \\" in latex.render(table(label))
