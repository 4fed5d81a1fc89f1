import json

import pytest

from dialog_latent.corpora.corpus import read_split
from dialog_latent.corpora.options import ReadOptions


@pytest.fixture
def write(tmp_path):
    """Writes a file under a temporary folder, and returns its path as text."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write_file


@pytest.fixture
def read(write):
    """The dialogs of a file with this content. A list is written as JSON Lines."""

    def read_dialogs(name, content, **options):
        if isinstance(content, list):
            content = "\n".join(map(json.dumps, content))
        return read_split("custom", write(name, content), None, ReadOptions(**options))

    return read_dialogs


@pytest.fixture
def said(read):
    """The same, with each dialog as "Ann: Hi. / Bo: Hello."."""

    def read_lines(name, content, **options):
        return [
            " / ".join(f"{turn.speaker}: {turn.text}" for turn in dialog.turns + dialog.references)
            for dialog in read(name, content, **options)
        ]

    return read_lines
