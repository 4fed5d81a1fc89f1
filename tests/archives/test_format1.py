"""What the first release stored must open, and give the answers that the release gave."""

import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest

import dialog_latent
from dialog_latent.commands.main import main
from dialog_latent.settings import config_folder

FIXTURES = Path(__file__).parents[2] / "fixtures" / "format1"
ANSWERS = json.loads((FIXTURES / "answers.json").read_text())
ARCHIVES = [name for name in ANSWERS if name.endswith(".tar.gz")]
OUTPUTS = ("responses", "sentences")


@pytest.fixture(autouse=True)
def float32(precision):
    precision("float32")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working directory in which the release was interrupted."""
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)
    (tmp_path / "training_config").symlink_to(config_folder())
    for path in tmp_path.rglob("config.json"):
        path.write_text(path.read_text().replace('"/project', f'"{tmp_path}'))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def outputs(answers):
    return [answer[key] for answer in answers for key in OUTPUTS if key in answer]


def answers_now(path, name, cuda_device=-1):
    model = dialog_latent.load(path, cuda_device)
    requests = [{k: v for k, v in each.items() if k not in OUTPUTS} for each in ANSWERS[name]]
    return [model.predict_json(request) for request in requests]


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_gives_the_same_answers(name):
    before = (FIXTURES / name).read_bytes()
    expected = outputs(ANSWERS[name])
    assert len({text for texts in expected for text in texts}) >= 3
    assert outputs(answers_now(FIXTURES / name, name)) == expected
    assert (FIXTURES / name).read_bytes() == before


def test_an_archive_is_evaluated_as_before(project):
    names = ["paper_bleu", "bleu", "diversity", "ppl", "keyword_relevance", "echo"]
    options = json.dumps({"model.metrics": {"names": names}, "model.replies.num_responses": 3})
    command = ["evaluate", "archives/cgan.tar.gz", "corpus#test", "--overrides", options]
    assert (
        main([*command, "--predictions-output-file", "new.jsonl", "--output-file", "m.json"]) == 0
    )
    new, old = (Path(name).read_text().splitlines() for name in ("new.jsonl", "replies.jsonl"))
    assert outputs(map(json.loads, new)) == outputs(map(json.loads, old))
    now, then = json.loads(Path("m.json").read_text()), json.loads(Path("record.json").read_text())
    for key in ("ppl", "asl"):
        assert now[key] == pytest.approx(then["metrics"][key], rel=1e-3)


def test_a_replies_file_scores_as_its_record_says(project, capsys):
    assert (
        main(["score", "replies.jsonl", "--metrics", "bleu,diversity", "--record", "n.json"]) == 0
    )
    new, old = (json.loads(Path(name).read_text())["metrics"] for name in ("n.json", "record.json"))
    for key in ("bleu_max", "inter_2", "asl"):
        assert new[key] == pytest.approx(old[key])
    capsys.readouterr()
    assert main(["report", "record.json", "--columns", "bleu_max"]) == 0
    assert f"{old['bleu_max']:.3f}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("interrupted_train", "train small_vae.jsonnet --recover"),
        ("interrupted_fit", "fit corpus --configs small_vae.jsonnet small_cgan.jsonnet"),
    ],
)
def test_an_interrupted_run_ends_as_it_would_have(project, monkeypatch, name, command):
    if name == "interrupted_train":
        monkeypatch.setenv("DIALOG_SIZE", "tiny")
        monkeypatch.setenv("DIALOG_DATA", "corpus")
    epochs = {path: path.read_bytes() for path in Path(name).rglob("metrics_epoch_*.json")}
    assert main([*command.split(), "-s", name]) == 0
    assert epochs and all(path.read_bytes() == data for path, data in epochs.items())
    assert outputs(answers_now(name, name)) == outputs(ANSWERS[name])


def test_no_fixture_holds_a_local_path():
    contents = {path: path.read_bytes() for path in FIXTURES.rglob("*") if path.is_file()}
    for path in FIXTURES.rglob("*.tar.gz"):
        with tarfile.open(path) as archive:
            files = [archive.extractfile(each).read() for each in archive if each.isfile()]
        contents[path] = b"".join(files)
    assert not [p for p, data in contents.items() if re.search(rb"/(tmp|home|work|usr)/", data)]
