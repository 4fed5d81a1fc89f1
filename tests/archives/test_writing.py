import gzip
import json
import tarfile

import pytest

import dialog_latent
from dialog_latent.archives.opening import unpacked
from dialog_latent.archives.paths import REMOVED, without_local_paths
from dialog_latent.archives.writing import write_archive


@pytest.fixture
def run(files, tmp_path):
    """A run folder whose config names files of this machine."""
    folder = tmp_path / "run"
    tokenizer = {"assets/tokenizer/tokenizer_config.json": json.dumps({"vocab_file": "/a/b"})}
    others = {"out.log": str(tmp_path), "assets/.partial-1-seen.npz": "", **tokenizer}
    for name, data in (files | {name: text.encode() for name, text in others.items()}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    (folder / "weights.th").rename(folder / "best.th")
    config = json.loads(files["config.json"])
    config["train_data_path"] = f"{tmp_path}/moved.csv#train"
    config["model"]["pretrained_file"] = f"{tmp_path}/stage1/model.tar.gz"
    config["model"]["metrics"] = {"word_vectors": str(folder / "out.log")}
    config["trainer"]["callbacks"] = [{"type": "mine", "log_dir": f"{tmp_path}/logs"}]
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def test_an_archive_names_no_path_or_user_and_replies_as_before(run, repack, tmp_path):
    before = (run / "config.json").read_bytes()
    path = write_archive(run)
    assert tmp_path.name.encode() not in gzip.decompress(path.read_bytes())
    with tarfile.open(path) as archive:
        assert {(each.uname, each.gname, each.uid) for each in archive} == {("", "", 0)}
    assert (run / "config.json").read_bytes() == before
    assert dialog_latent.load(path).reply("Hello.") == dialog_latent.load(repack()).reply("Hello.")


def test_an_archive_holds_the_assets_folders_and_nothing_else(run, files):
    with tarfile.open(write_archive(run)) as archive:
        added = set(archive.getnames()) ^ (set(files) - {"vocabulary/.lock"})
    assert added == {"assets/tokenizer/tokenizer_config.json"}
    with unpacked(run) as folder:
        tokenizer = json.loads((folder / "assets/tokenizer/tokenizer_config.json").read_text())
    assert tokenizer == {"vocab_file": REMOVED}


def test_text_and_hub_names_are_not_paths(tmp_path, monkeypatch):
    (tmp_path / "train").mkdir()
    monkeypatch.chdir(tmp_path)
    kept = {
        "texts": ["/", "/start", ".", "train", "a\0b", "x" * 5000],
        "pretrained_file": "distilbert/distilgpt2",
        "test_data_path": "#test",
    }
    assert without_local_paths(kept) == kept
    assert without_local_paths({"data_path": "train#test"}) == {"data_path": REMOVED}
