import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from allennlp.common.util import find_open_port
from allennlp.data import DataLoader
from allennlp.training.util import evaluate

from dialog_latent.archives.opening import open_archive

WORKER = Path(__file__).with_name("distributed_worker.py")
BASELINES = [
    f"baselines/{name}"
    for name in (
        "seq2seq_mmi",
        "wed_s",
        "hred",
        "vhred",
        "cvae",
        "cvae_co",
        "vhcr",
        "dialogwae_gmp",
    )
]


@pytest.mark.parametrize(
    ("name", "cut_short"),
    [(name, False) for name in ("vae", "cgan", "pretrained/vae", *BASELINES)]
    + [("baselines/cvae_co", True)],
)
def test_two_workers_stay_equal_and_validate_as_one(config, vae_archive, tmp_path, name, cut_short):
    """The sample's 2,213 utterances and 1,673 pairs cannot be shared evenly."""
    nodes = 2 if name == "cgan" else 1
    params = config(name, {"trainer.num_epochs": 1}, vae=vae_archive).as_dict(quiet=True)
    params["trainer"]["callbacks"].append({"type": "witness", "cut_short": cut_short})
    params["distributed"] = {"cuda_devices": [-1] * (2 // nodes), "num_nodes": nodes}
    params["distributed"]["primary_port"] = find_open_port()
    (tmp_path / "config.json").write_text(json.dumps(params))
    workers = [
        subprocess.Popen(
            [sys.executable, WORKER, tmp_path / "config.json", tmp_path / f"node{node}", str(node)],
            env={**os.environ, "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"},
        )
        for node in range(nodes)
    ]
    try:
        assert [worker.wait(timeout=300) for worker in workers] == [0] * nodes
    finally:
        for worker in workers:
            worker.kill()

    first, second = (torch.load(path) for path in sorted(tmp_path.glob("*/rank*.pt")))
    torch.testing.assert_close(first["parameters"], second["parameters"], atol=0, rtol=0)
    assert not first["noise"].equal(second["noise"])
    assert first["validation"] == second["validation"]

    archive = open_archive(tmp_path / "node0")
    archive.model.in_training_run = True
    loader = DataLoader.from_params(
        archive.config["validation_data_loader"],
        reader=archive.validation_dataset_reader,
        data_path="#validation",
    )
    loader.index_with(archive.model.vocab)
    alone = {f"validation_{k}": v for k, v in evaluate(archive.model, loader).items()}
    assert alone == pytest.approx({key: first["validation"][key] for key in alone}, rel=1e-4)
