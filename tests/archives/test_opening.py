import gzip
import io
import json
import pickle
import tarfile
import zipfile

import pytest
import torch

import dialog_latent
from dialog_latent.archives import members as archive_members
from dialog_latent.archives.opening import open_archive, unpacked
from dialog_latent.errors import UserError


@pytest.fixture(scope="module")
def files(cgan_archive):
    with tarfile.open(cgan_archive) as archive:
        return {each.name: archive.extractfile(each).read() for each in archive if each.isfile()}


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


def refused(path, cause):
    with pytest.raises(UserError, match=cause) as error:
        dialog_latent.load(path)
    assert str(error.value).startswith(str(path)) and str(error.value).isprintable()


def saved(content, **options):
    file = io.BytesIO()
    torch.save(content, file, **options)
    return file.getvalue()


class MakesFile:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


def test_a_run_folder_opens_and_nothing_is_left_behind(cgan_archive, vae_archive):
    for archive in (cgan_archive, vae_archive):
        with unpacked(archive.parent) as folder:
            assert (folder / "weights.th").is_file()
        assert not folder.exists()


@pytest.mark.parametrize("end", [0, 5, 500, 100_000, -9, -8, -1])
def test_truncated(repack, end):
    path = repack()
    path.write_bytes(path.read_bytes()[:end])
    refused(path, "truncated")


def test_a_changed_byte_fails_the_checksum(repack):
    data = bytearray(repack().read_bytes())
    data[100_000] ^= 1
    (path := repack()).write_bytes(data)
    refused(path, "damaged")


def test_a_tar_cut_between_members_and_then_compressed(repack):
    with tarfile.open(path := repack()) as archive:
        last = archive.getmembers()[-1].offset
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes())[:last], 0))
    refused(path, "truncated")


def test_newer_format(edit):
    refused(edit("format", 99, "assets/manifest.json"), "format 99.*upgrade")


@pytest.mark.parametrize(
    "name", ["../escaped", "assets/../../escaped", "..\\escaped", "{}/escaped"]
)
def test_members_outside(repack, name, tmp_path):
    refused(repack({name.format(tmp_path): b"x"}), "points outside")
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_links_and_special_files(repack, kind):
    member = tarfile.TarInfo("link")
    member.type, member.linkname = kind, "config.json"
    refused(repack({}, member), "link or a special file")


def test_repeated_member(repack):
    refused(repack({}, tarfile.TarInfo("./config.json")), "clashes")


def test_size_limits(repack, files, monkeypatch):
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
def test_pickled_code_does_not_run(repack, files, tmp_path, form):
    state = {"weight": MakesFile(tmp_path / "ran")}
    weights = saved(state, _use_new_zipfile_serialization=form == "zip")
    if form == "pickle before a zip":
        weights = pickle.dumps(state) + files["weights.th"]
    refused(repack({"weights.th": weights}), "pickled code")
    assert not (tmp_path / "ran").exists()


def test_torchscript(repack, files):
    with zipfile.ZipFile(weights := io.BytesIO(files["weights.th"]), "a") as records:
        records.writestr(records.namelist()[0].split("/")[0] + "/constants.pkl", b"")
    refused(repack({"weights.th": weights.getvalue()}), "TorchScript")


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
def test_malformed_files(repack, name, data, cause):
    refused(repack({name: data}), cause)


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("model.type", "planted.Model", "could name code"),
        ("model.ddp_accelerator", "planted.Model", "could name code"),
        ("validation_dataset_reader.type", "planted.Reader", "could name code"),
        ("evaluation", "planted.Evaluator", "could name code"),
        ("model.type", "from_archive", "not a DialogModel"),
        ("model.type", "future_model", "upgrade"),
        ("dataset_reader.type", "text_classification_json", "not a DialogReader"),
        ("model.serialization_dir", "runs", "outside the archive"),
        ("model.vocab", {"type": "from_files", "directory": "runs"}, "outside the archive"),
        ("model.\x1b[2J_file", "x", "outside the archive"),
    ],
)
def test_configs_name_no_code_or_files(edit, tmp_path, monkeypatch, key, value, cause):
    (tmp_path / "planted.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    refused(edit(key, value), cause)


def test_stage_ones_config_is_checked_too(edit):
    refused(edit("model.type", "planted.Model", "assets/stage_one.json"), "stage_one.json.*code")


def test_only_the_caller_can_give_metrics_a_file(edit, tmp_path, caplog):
    missing = str(tmp_path / "missing.npz")
    path = edit("model.metrics.language_model", missing)
    assert "language_model" not in open_archive(path).config["model"]["metrics"]
    assert "model.metrics.language_model" in caplog.text
    with pytest.raises(UserError, match=r"missing\.npz"):
        open_archive(path, overrides={"model.metrics.language_model": missing})
