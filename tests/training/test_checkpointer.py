import errno
import os
from pathlib import Path

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.training import TrainerCallback

from dialog_latent.archives.opening import open_archive
from dialog_latent.errors import UserError
from dialog_latent.training import checkpointer


@TrainerCallback.register("poison", exist_ok=True)
class Poison(TrainerCallback):
    """Ruins a weight in the second epoch, after a batch or after the last one."""

    def __init__(self, serialization_dir, last_batch: bool):
        super().__init__(serialization_dir)
        self.last_batch = last_batch

    def on_batch(self, trainer, inputs, outputs, metrics, epoch, number, is_training, **_):
        if (
            epoch == 1
            and is_training
            and number == (len(trainer.data_loader) if self.last_batch else 1)
        ):
            for weight in trainer.model.decoder.parameters():
                weight.data[0] = torch.nan


def checkpoints(folder):
    return sorted(path.name for path in folder.glob("*state*"))


@pytest.fixture
def small(config, few_dialogs):
    def read(name, overrides=None):
        return config(name, {"data_loader.batch_size": 3, **(overrides or {})}, data=few_dialogs)

    return read


@pytest.mark.parametrize("last_batch", [False, True])
def test_nan_stops_the_run_and_leaves_the_last_good_checkpoint(small, tmp_path, last_batch):
    callbacks = [{"type": "poison", "last_batch": last_batch}]
    with pytest.raises(UserError, match="diverged"):
        train_model(small("vae", {"trainer.callbacks": callbacks}), tmp_path)
    assert checkpoints(tmp_path) == ["model_state_e1_b0.th", "training_state_e1_b0.th"]
    assert all(value.isfinite().all() for value in torch.load(tmp_path / "best.th").values())


@pytest.mark.parametrize(
    ("name", "full_at", "left"),
    [("vae", "e0_b11.", "e0_b10"), ("baselines/dialogwae", "e1_b14.", "e1_b7")],
)
def test_a_full_disk_is_named_and_the_run_recovers_exactly_within_an_epoch(
    small, tmp_path, monkeypatch, name, full_at, left
):
    settings = {"trainer.checkpointer.save_every_num_seconds": 0, "trainer.no_grad": ["encoder"]}
    unbroken = train_model(small(name, {"trainer.no_grad": ["encoder"]}), tmp_path / "unbroken")
    monkeypatch.setattr(checkpointer, "_MANY_FROZEN_BYTES", 1)
    folder, plain_open = tmp_path / "broken", Path.open
    with monkeypatch.context() as patch:
        patch.setattr(
            Path,
            "open",
            lambda path, *args, **kwargs: plain_open(
                Path("/dev/full") if f"model_state_{full_at}" in path.name else path,
                *args,
                **kwargs,
            ),
        )
        with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
            train_model(small(name, settings), folder)
    frozen, written = torch.load(folder / "frozen.th"), (folder / "frozen.th").stat().st_mtime_ns
    assert frozen and not frozen.keys() & torch.load(folder / f"model_state_{left}.th").keys()

    train_model(small(name, settings), folder, recover=True)
    recovered = open_archive(folder).model
    torch.testing.assert_close(recovered.state_dict(), unbroken.state_dict(), atol=0, rtol=0)
    assert (folder / "frozen.th").stat().st_mtime_ns == written
