from types import SimpleNamespace

import pytest
from allennlp.training import TrainerCallback

from dialog_latent.errors import UserError
from dialog_latent.files import read_json
from dialog_latent.training import time_limit
from dialog_latent.training.pipeline import train_to_the_end


class Clock:
    """Moves on by a minute for each training batch."""

    def __init__(self):
        self.players, self.crash_at = [], None

    def monotonic(self):
        return 60 * len(self.players)


@TrainerCallback.register("tick", exist_ok=True)
class Tick(TrainerCallback):
    def on_batch(self, trainer, inputs, outputs, metrics, epoch, number, is_training, **_):
        clock = time_limit.time
        if is_training:
            clock.players.append(inputs[0].get("player"))
            clock.epoch_length = len(trainer.data_loader)
            if len(clock.players) == clock.crash_at:
                raise MemoryError


@pytest.fixture
def run(config, tmp_path, monkeypatch):
    clock = Clock()
    monkeypatch.setattr(time_limit, "time", clock)

    def train(name, minutes):
        callbacks = [
            {"type": "dialog"},
            {"type": "tick"},
            {"type": "time_limit", "minutes": minutes},
        ]
        overrides = {"trainer.num_epochs": 100, "trainer.callbacks": callbacks}
        train_to_the_end(config(name, overrides), tmp_path / "run", name)
        return read_json(tmp_path / "run" / "metrics.json")

    return SimpleNamespace(clock=clock, train=train)


def test_the_limit_cuts_an_epoch_short_after_the_last_player_and_validates(run):
    metrics = run.train("baselines/cvae_co", 3)
    assert run.clock.players == ["cvae", "autoencoder"] * 2
    assert metrics["epoch"] == 0 and "validation_keyword_relevance" in metrics


def test_a_recovered_run_gets_only_the_time_that_its_checkpoint_had_left(run):
    run.clock.crash_at = 45
    with pytest.raises(MemoryError):
        run.train("baselines/hred", 50)
    run.train("baselines/hred", 50)
    assert run.clock.epoch_length < 45
    lost = 45 % run.clock.epoch_length or run.clock.epoch_length
    assert len(run.clock.players) == 50 + lost


def test_a_limit_of_no_time_is_refused(run):
    with pytest.raises(UserError, match="more than 0 minutes"):
        run.train("baselines/hred", 0)
