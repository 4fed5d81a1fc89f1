import io
import json
import tarfile
from pathlib import Path

import pytest

import dialog_latent
from dialog_latent.archives.unpacking import extracted
from dialog_latent.errors import UserError


@pytest.fixture(scope="session")
def files():
    """The files of a small two-stage archive, by name."""
    with extracted(Path(__file__).parents[2] / "fixtures/format1/archives/cgan.tar.gz") as folder:
        paths = filter(Path.is_file, sorted(folder.rglob("*")))
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def repack(files, tmp_path):
    """Writes the archive again, with files changed (None removes one) or members added."""

    def write(changes=None, *members):
        path = tmp_path / "model.tar.gz"
        with tarfile.open(path, "w:gz", compresslevel=0) as archive:
            for name, data in (files | (changes or {})).items():
                if data is not None:
                    member = tarfile.TarInfo(name)
                    member.size = len(data)
                    archive.addfile(member, io.BytesIO(data))
            for member in members:
                archive.addfile(member)
        return path

    return write


@pytest.fixture
def edit(files, repack):
    """Writes the archive again, with one dotted key of a JSON file set."""

    def write(key, value, name="config.json"):
        content = part = json.loads(files[name])
        *parents, last = key.split(".")
        for parent in parents:
            part = part.setdefault(parent, {})
        part[last] = value
        return repack({name: json.dumps(content).encode()})

    return write


@pytest.fixture
def refused():
    def check(path, cause):
        with pytest.raises(UserError, match=cause) as error:
            dialog_latent.load(path)
        assert str(error.value).startswith(str(path)) and str(error.value).isprintable()

    return check
