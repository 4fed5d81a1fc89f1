import gzip
import io
import pickle
import tarfile
import zipfile

import pytest
import torch

from dialog_latent.archives import members as archive_members
from dialog_latent.archives.opening import unpacked


def saved(content, **options):
    file = io.BytesIO()
    torch.save(content, file, **options)
    return file.getvalue()


class MakesFile:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


def test_a_run_folder_opens_and_nothing_is_left_behind(repack):
    with unpacked(repack().parent) as folder:
        assert (folder / "weights.th").is_file()
    assert not folder.exists()


@pytest.mark.parametrize("end", [0, 5, 500, 30_000, -9, -8, -1])
def test_truncated(refused, repack, end):
    path = repack()
    path.write_bytes(path.read_bytes()[:end])
    refused(path, "truncated")


def test_a_changed_byte_fails_the_checksum(refused, repack):
    data = bytearray(repack().read_bytes())
    data[30_000] ^= 1
    (path := repack()).write_bytes(data)
    refused(path, "damaged")


def test_a_tar_cut_between_members_and_then_compressed(refused, repack):
    with tarfile.open(path := repack()) as archive:
        last = archive.getmembers()[-1].offset
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes())[:last], 0))
    refused(path, "truncated")


def test_newer_format(refused, edit):
    refused(edit("format", 99, "assets/manifest.json"), "format 99.*upgrade")


@pytest.mark.parametrize(
    "name", ["../escaped", "assets/../../escaped", "..\\escaped", "{}/escaped"]
)
def test_members_outside(refused, repack, name, tmp_path):
    refused(repack({name.format(tmp_path): b"x"}), "points outside")
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_links_and_special_files(refused, repack, kind):
    member = tarfile.TarInfo("link")
    member.type, member.linkname = kind, "config.json"
    refused(repack({}, member), "link or a special file")


def test_repeated_member(refused, repack):
    refused(repack({}, tarfile.TarInfo("./config.json")), "clashes")


def test_size_limits(refused, repack, files, monkeypatch):
    limit = sum(map(len, files.values())) + 1_000_000
    monkeypatch.setattr(archive_members, "MAX_BYTES", limit)
    refused(repack({"padding": bytes(2_000_000)}), f"more than {limit:,} bytes")
    with zipfile.ZipFile(inner := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as arrays:
        arrays.writestr("zeros.npy", bytes(2_000_000))
    refused(repack({"assets/more.npz": inner.getvalue()}), f"more than {limit:,} bytes")
    refused(repack({"n" * 2_000_000: b""}), "header is too long")
    monkeypatch.setattr(archive_members, "MAX_MEMBERS", 3)
    refused(repack(), "more than 3 members")


@pytest.mark.parametrize("form", ["zip", "legacy", "pickle before a zip"])
def test_pickled_code_does_not_run(refused, repack, files, tmp_path, form):
    state = {"weight": MakesFile(tmp_path / "ran")}
    weights = saved(state, _use_new_zipfile_serialization=form == "zip")
    if form == "pickle before a zip":
        weights = pickle.dumps(state) + files["weights.th"]
    refused(repack({"weights.th": weights}), "holds code")
    assert not (tmp_path / "ran").exists()


def test_torchscript(refused, repack, files):
    with zipfile.ZipFile(weights := io.BytesIO(files["weights.th"]), "a") as records:
        records.writestr(records.namelist()[0].split("/")[0] + "/constants.pkl", b"")
    refused(repack({"weights.th": weights.getvalue()}), "holds code")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("weights.th", None, "no weights.th"),
        ("weights.th", b"PK\x03\x04", "weights.th is damaged"),
        ("weights.th", saved([1]), "not a table of tensors"),
        ("weights.th", saved({"other": torch.ones(1)}), "Missing keys"),
        ("assets/manifest.json", None, "did not train it"),
        ("assets/manifest.json", b"[]", "cannot be opened"),
        ("assets/casing.json", None, "'assets/casing.json'"),
        ("config.json", b'{"model":\n importstr "meta.json"}', ": config.json, line 2: not plain"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_files(refused, repack, name, data, cause):
    refused(repack({name: data}), cause)
