import errno
import os
from pathlib import Path

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.training import TrainerCallback

from dialog_latent.errors import UserError
from dialog_latent.training.pipeline import train_to_the_end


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
            trainer.model.decoder.first_hidden.weight.data[0] = torch.nan


def checkpoints(folder):
    return sorted(path.name for path in folder.glob("*state*"))


@pytest.mark.parametrize("last_batch", [False, True])
def test_nan_stops_the_run_and_leaves_the_last_good_checkpoint(config, tmp_path, last_batch):
    callbacks = [{"type": "dialog"}, {"type": "poison", "last_batch": last_batch}]
    with pytest.raises(UserError, match="diverged"):
        train_to_the_end(config("vae", {"trainer.callbacks": callbacks}), tmp_path, "")
    assert checkpoints(tmp_path) == ["model_state_e1_b0.th", "training_state_e1_b0.th"]
    assert all(value.isfinite().all() for value in torch.load(tmp_path / "best.th").values())


@pytest.mark.parametrize("name", ["vae", "pretrained/vae"])
def test_a_full_disk_is_named_and_the_run_recovers_exactly(config, tmp_path, monkeypatch, name):
    unbroken = train_model(config(name), tmp_path / "unbroken").state_dict()
    folder, plain_open = tmp_path / "broken", Path.open
    with monkeypatch.context() as patch:
        patch.setattr(
            Path,
            "open",
            lambda path, *args, **kwargs: plain_open(
                Path("/dev/full") if "model_state_e2" in path.name else path, *args, **kwargs
            ),
        )
        with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
            train_model(config(name), folder)
    assert "model_state_e1_b0.th" in checkpoints(folder)
    recovered = train_model(config(name), folder, recover=True).state_dict()
    torch.testing.assert_close(recovered, unbroken, atol=0, rtol=0)
