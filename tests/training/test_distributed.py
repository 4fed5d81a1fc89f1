import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from allennlp.data import DataLoader
from allennlp.training.util import evaluate

from dialog_latent.archives.opening import open_archive
from dialog_latent.archives.writing import write_archive
from dialog_latent.commands.main import main
from dialog_latent.files import read_json, write_json

WORKER = Path(__file__).with_name("distributed_worker.py")
BASELINES = "seq2seq_mmi", "wed_s", "hred", "vhred", "cvae", "cvae_co", "vhcr", "dialogwae_gmp"
RUNS = {name: (name, {}) for name in ("vae", "cgan", "pretrained/vae")}
RUNS |= {name: (f"baselines/{name}", {}) for name in BASELINES}
# Each worker has its own clock, and both must stop together, with the same learning rate.
RUNS["timed"] = "vae", {"trainer.minutes": 0.02, "trainer.num_epochs": 1000}


@pytest.fixture(scope="module")
def runs(config, train, once, few_dialogs):
    """One pair of processes trains them all, since starting takes longer than training."""

    def make(root):
        vae = train("vae", data=few_dialogs)
        for run, (name, overrides) in RUNS.items():
            overrides = {"trainer.num_epochs": 1, "data_loader.batch_size": 8, **overrides}
            folder = root / run.replace("/", "_")
            folder.mkdir()
            params = config(name, overrides, vae=vae, data=few_dialogs)
            write_json(folder / "config.json", params.as_dict(quiet=True))
        environment = {**os.environ, "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}
        workers = [
            subprocess.Popen([sys.executable, WORKER, root, rank], env=environment) for rank in "01"
        ]
        try:
            assert [worker.wait(timeout=400) for worker in workers] == [0, 0]
        finally:
            for worker in workers:
                worker.kill()

    return once("distributed", make)


@pytest.mark.parametrize("run", RUNS)
def test_two_workers_stay_equal_and_validate_as_one(runs, few_dialogs, run):
    folder = runs / run.replace("/", "_")
    first, second = (torch.load(folder / f"rank{rank}.pt") for rank in (0, 1))
    torch.testing.assert_close(first["parameters"], second["parameters"], atol=0, rtol=0)
    assert not first["noise"].equal(second["noise"])
    assert first["validation"] == second["validation"]

    archive = open_archive(write_archive(folder))
    archive.model.in_training_run = True
    loader = DataLoader.from_params(
        archive.config["validation_data_loader"],
        reader=archive.validation_dataset_reader,
        data_path=f"{few_dialogs}#validation",
    )
    loader.index_with(archive.model.vocab)
    alone = {f"validation_{k}": v for k, v in evaluate(archive.model, loader).items()}
    assert alone == pytest.approx({key: first["validation"][key] for key in alone}, rel=1e-4)


def test_fit_trains_a_distributed_config_in_any_folder(few_dialogs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    options = ["--epochs", "1", "-o", '{"distributed.cuda_devices": [-1, -1]}']
    assert main(["fit", str(few_dialogs), "-s", "run", "--configs", "multi_gpu", *options]) == 0
    assert "peak_worker_1_memory_MB" in read_json("run/metrics.json")
