"""`dialog-latent train`, and the other commands that read a config."""

import json
import os
import shutil
import sys
import tarfile
from pathlib import Path

import pytest
from allennlp.training import TrainerCallback

from dialog_latent import installation
from dialog_latent.archives.assets import Assets
from dialog_latent.commands.main import main
from dialog_latent.files import read_json
from dialog_latent.reporting.run_folder import stage_one_seconds, training_seconds
from dialog_latent.run_folders import choose_stage_one
from dialog_latent.settings import DEFAULTS


@TrainerCallback.register("ctrl_c", exist_ok=True)
class CtrlC(TrainerCallback):
    def on_batch(self, trainer, inputs, outputs, metrics, epoch, *_, **__):
        if str(epoch) == os.environ.get("CTRL_C_IN_EPOCH"):
            raise KeyboardInterrupt


def train(config, folder, *options, **overrides):
    overrides = {"trainer.num_epochs": 2, "trainer.callbacks": ["ctrl_c"], **overrides}
    return main(["train", config, "-s", str(folder), "-o", json.dumps(overrides), *options])


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, few_dialogs):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DIALOG_DATA", str(few_dialogs))
    monkeypatch.setenv("DIALOG_SIZE", "tiny")


@pytest.fixture
def finished(once):
    return shutil.copytree(once("few_vae", lambda folder: train("vae", folder)), "runs/vae")


def test_force_loses_nothing_until_the_new_run_has_a_checkpoint(finished, few_dialogs, monkeypatch):
    Path(finished, "ratings.csv").write_text("precious")
    Path(finished, "replies.jsonl").write_text("old")
    Path(finished, "old_replies_1.jsonl").write_text("older")
    shutil.copytree(few_dialogs, f"{finished}/corpus")
    before = contents(finished)
    assert train("vae", finished) == 1
    assert train("vae", finished, "--force", train_data_path="typo#train") == 1
    assert train("vae", finished, "--force", "--dry-run") == 0
    assert train("cgan", finished, "--force") == 1  # Its stage 1 is the one to be replaced.
    with monkeypatch.context() as patch:
        patch.setenv("CTRL_C_IN_EPOCH", "0")
        assert train("vae", finished, "--force") == 130
    assert contents(finished) == before

    monkeypatch.setenv("DIALOG_DATA", f"{finished}/corpus")
    assert train("vae", finished, "--force", **{"trainer.num_epochs": 1}) == 0
    after = contents(finished)
    assert not Path(finished, "metrics_epoch_1.json").exists()
    assert not Path(finished, ".replaced").exists()
    kept = [path for path in before if "ratings" in path.name or "corpus" in path.parts]
    assert len(kept) == 4 and all(after[path] == before[path] for path in kept)
    replies = {path.name: data for path, data in after.items() if path.suffix == ".jsonl"}
    assert replies == {"old_replies_1.jsonl": b"older", "old_replies_2.jsonl": b"old"}


def test_a_second_command_leaves_a_live_run_alone(monkeypatch, capsys):
    def second_commands(*_, **__):
        monkeypatch.setattr(CtrlC, "on_start", TrainerCallback.on_start)
        before = contents("run").keys()
        for options in ([], ["--force"], ["--recover"]):
            assert train("vae", "run", *options) == 1
            assert "is running in run" in capsys.readouterr().err
        assert main(["fit", "-s", "run", "--configs", "vae"]) == 1
        assert contents("run").keys() == before

    monkeypatch.setattr(CtrlC, "on_start", second_commands)
    assert train("vae", "run") == 0
    assert CtrlC.on_start is TrainerCallback.on_start and Path("run/model.tar.gz").exists()


def test_ctrl_c_leaves_no_archive_and_the_finished_one_names_no_path(monkeypatch, few_dialogs):
    with monkeypatch.context() as patch:
        patch.setenv("CTRL_C_IN_EPOCH", "1")
        assert train("vae", "run") == 130
    assert not Path("run/model.tar.gz").exists()
    assert train("vae", "run", "--recover", **{"model.latent_dim": 3}) == 1
    assert train("vae", "run", "--recover") == 0
    with tarfile.open("run/model.tar.gz") as archive:
        assert str(few_dialogs).encode() not in archive.extractfile("config.json").read()


def test_stage_two_takes_the_newer_stage_one_beside_it(finished):
    newer = shutil.copytree(finished, "runs/new/vae", copy_function=shutil.copy)
    os.utime(f"{finished}/model.tar.gz", (0, 0))
    shutil.copytree(f"{finished}/assets", "runs/new/cgan/assets", copy_function=shutil.copy)
    default, run, manifest = DEFAULTS["DIALOG_VAE"], "runs/new/cgan", Assets(finished).manifest()
    assert choose_stage_one(default, run, manifest) == os.path.abspath(f"{newer}/model.tar.gz")
    assert choose_stage_one(default, run, manifest._replace(tokenization="pieces")) == default
    assert choose_stage_one("runs/vae", run, manifest) == "runs/vae"
    os.rename(newer, "runs/new/other")
    with pytest.raises(ValueError, match="runs/new/other or runs/vae"):
        choose_stage_one(default, run, manifest)


def test_the_reader_takes_its_pieces_from_the_stage_one_beside_it(llama, monkeypatch):
    monkeypatch.setenv("DIALOG_BASE", str(llama))
    short = {"trainer.num_epochs": 1, "validation_data_path": None}
    assert train("pretrained/vae", "out/vae", **short) == 0
    assert train("pretrained/cgan", "out/cgan", **short) == 0
    first, second = (read_json(f"out/{name}/assets/tokenizer.json") for name in ("vae", "cgan"))
    assert first == second
    assert stage_one_seconds(Path("out/cgan")) == training_seconds(Path("out/vae")) > 0
    assert stage_one_seconds(Path("out/vae")) == 0


def test_a_format_1_run_of_pretrained_vae_carries_on_as_gpt2(few_dialogs, gpt2, monkeypatch):
    with tarfile.open(few_dialogs.parent / "archives" / "pretrained_vae.tar.gz") as archive:
        config = json.load(archive.extractfile("config.json"))
    config["train_data_path"] = f"{few_dialogs}#train"
    config["model"]["pretrained_file"] = str(gpt2)
    config["model"]["decoder"] |= {"dim": 32, "layers": 3}
    config["trainer"] |= {"num_epochs": 2, "callbacks": ["dialog", "ctrl_c"]}
    Path("old.json").write_text(json.dumps(config))
    with monkeypatch.context() as patch:
        patch.setenv("CTRL_C_IN_EPOCH", "1")
        assert main(["train", "old.json", "-s", "run"]) == 130
    first_epoch = read_json("run/metrics_epoch_0.json")
    assert main(["train", "pretrained/vae", "-s", "run", "--recover"]) == 0
    assert read_json("run/config.json")["model"] == config["model"]
    assert read_json("run/metrics_epoch_0.json") == first_epoch
    assert read_json("run/metrics.json")["epoch"] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("{ model+: {", "mine.jsonnet:1"),
        ("{ model+: { latent_dim: std.extVar('UNSET') } }", "UNSET"),
        ("{ model+: { type: 'sentence_vea' } }", "sentence_vea"),
        ("{ model+: { latent_dims: 3 } }", "latent_dims"),
        ("{ model+: { decoder+: { hidden_dim: 'big' } } }", "model.decoder"),
        ("{ trainer+: { num_epoch: 3 } }", "num_epoch"),
        ("{ trainer+: { validation_metric: '+bleu' } }", "bleu"),
        ("{ trainer:: {} }", "trainer"),
    ],
)
def test_a_mistake_in_a_config_is_one_line_and_leaves_no_file(change, message, capsys):
    Path("mine.jsonnet").write_text(f"(import 'vae.jsonnet') {change}")
    assert main(["train", "mine.jsonnet", "-s", "run"]) == 1
    last = capsys.readouterr().err.splitlines()[-1]
    assert last.startswith("error: ") and message in last
    assert not contents("run")


def test_find_lr_and_diff_work(finished, capsys):
    assert main(["find-lr", "vae", "-s", "rates", "--num-batches", "11", "--end-lr", "0.1"]) == 0
    assert Path("rates/lr-losses.png").read_bytes().startswith(b"\x89PNG")
    assert main(["diff", finished, f"{finished}/model.tar.gz"]) == 0
    assert " embedding.weight" in capsys.readouterr().out


@pytest.mark.parametrize("listed", [False, True])
def test_a_users_package_is_loaded_by_name_or_from_the_plugins_file(monkeypatch, listed):
    name = f"own_package_{listed}"
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(installation, "included", [])
    Path(f"{name}.py").write_text(
        "from allennlp.models import Model\n"
        "from dialog_latent.models.baselines.retrieval import Retrieval\n"
        f"@Model.register('{name}')\n"
        "class Own(Retrieval): ...\n"
    )
    Path("own.jsonnet").write_text(
        "(import 'baselines/retrieval.jsonnet') "
        f"{{ model+: {{ type: '{name}', metrics: {{ names: ['bleu'] }} }} }}"
    )
    command = ["fit", "-s", "run", "--configs", "own.jsonnet"]
    assert main(command) == main([*command, "--include-package", "missing"]) == 1
    if listed:
        Path(".allennlp_plugins").write_text(f"\ufeffdialog_latent\r\n{name}\r\n")
    assert main(command if listed else [*command, "--include-package", name]) == 0
    assert read_json("run/config.json")["model"]["type"] == name
