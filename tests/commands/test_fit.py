import csv
import json

import pytest

import dialog_latent
from dialog_latent.commands.main import main

ANSWERS = {
    "What is the code?": "007",
    "Any value?": "NA",
    "Où vas-tu?": "Au café.",
    "Как дела?": "null",
}


@pytest.fixture
def chats(tmp_path):
    path = tmp_path / "chats.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [(f"{query} ({n})", reply) for n in range(40) for query, reply in ANSWERS.items()]
        csv.writer(file).writerows([("query", "reply"), *rows])
    return str(path)


def test_one_file_gives_a_model_that_answers_in_the_users_own_text(chats, tmp_path, capsys):
    folder = tmp_path / "run"
    command = ["fit", chats, "-s", str(folder), "--epochs", "40", "30", "--configs", "vae", "cgan"]
    assert main(command) == 0
    printed = capsys.readouterr().out
    assert "Model size: tiny" in printed and "dialog-latent chat" in printed
    assert "What is the code?" in printed.partition("Test metrics")[0]
    assert "relevance           missing" in printed and len(printed.splitlines()) < 80
    assert json.loads((folder / "test_metrics.json").read_text())["keyword_relevance"] > 0.02
    predictor = dialog_latent.load(folder / "model.tar.gz")
    assert {query: predictor.reply(query)[0] for query in ANSWERS} == ANSWERS

    before = (folder / "model.tar.gz").stat().st_mtime_ns
    assert main(command) == 0
    assert main(["fit", "-s", str(folder)]) == 1
    assert "holds a run with other data" in capsys.readouterr().err
    assert (folder / "model.tar.gz").stat().st_mtime_ns == before


def test_a_folder_of_other_files_is_left_alone(chats, tmp_path, capsys):
    assert main(["fit", chats, "-s", str(tmp_path)]) == 1
    assert main(["train", "vae", "-s", str(tmp_path), "--force"]) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["chats.csv"]
    assert len(capsys.readouterr().err.splitlines()) == 2


def test_a_missing_allennlp_is_one_line_with_the_cure(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert main(["fit", "-s", str(tmp_path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith("pip install --no-deps allennlp==2.10.1")
