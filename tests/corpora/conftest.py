import pytest


@pytest.fixture
def write(tmp_path):
    """Writes a file under a temporary folder, and returns its path as text."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write_file
