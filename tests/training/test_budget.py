from types import SimpleNamespace

import pytest
from allennlp.commands.train import train_model
from allennlp.training import TrainerCallback

from dialog_latent.errors import UserError
from dialog_latent.files import read_json
from dialog_latent.training import budget, loader, trainer


class Clock:
    """Moves on by a minute for each batch, in training or validation."""

    def __init__(self):
        self.minutes, self.steps, self.crash_at = 0, [], None

    def monotonic(self):
        return 60 * self.minutes


@TrainerCallback.register("tick", exist_ok=True)
class Tick(TrainerCallback):
    def on_start(self, trainer, **_):
        self.clock = budget.time

    def on_batch(self, trainer, inputs, outputs, metrics, epoch, number, is_training, **_):
        self.clock.minutes += 1
        if is_training:
            rate = trainer.optimizer.param_groups[-1]["lr"]
            share = trainer.model.training_share
            self.clock.steps.append(SimpleNamespace(batch=inputs[0], rate=rate, share=share))
            if len(self.clock.steps) == self.clock.crash_at:
                raise MemoryError


@pytest.fixture
def clock(monkeypatch):
    clock, start_up = Clock(), trainer.start_up

    def slow_start_up(*arguments):
        clock.minutes += 4
        start_up(*arguments)

    monkeypatch.setattr(budget, "time", clock)
    monkeypatch.setattr(loader, "time", clock)
    monkeypatch.setattr(trainer, "start_up", slow_start_up)
    monkeypatch.setattr(trainer.DialogModel, "training_share", 0.0, raising=False)
    return clock


@pytest.fixture
def run(config, tmp_path, clock):
    def train(name, overrides, recover=False):
        settings = {"trainer.num_epochs": 100, "trainer.callbacks": [{"type": "tick"}]}
        settings |= {"data_loader.batch_size": 8, **overrides}
        train_model(config(name, settings), tmp_path, recover=recover)
        return read_json(tmp_path / "metrics.json")

    return train


def test_start_up_and_validation_count_and_the_schedules_fit_part_of_an_epoch(run, clock):
    metrics = run("vae", {"trainer.minutes": 40, "validation_data_loader.batch_size": 8})
    assert (clock.minutes, metrics["training_duration"]) == (40, "0:40:00")
    assert metrics["epoch"] == 0 and metrics["validation_nll"] > 0
    rates, shares = ([getattr(step, key) for step in clock.steps] for key in ("rate", "share"))
    assert shares == pytest.approx([step / 34 for step in range(35)])
    assert rates[17] == pytest.approx(8e-3 * 0.5 / 0.9) and max(rates) > 7e-3 and rates[-1] == 0


def test_the_last_player_still_gets_its_turn_under_the_released_callback(run, clock):
    callbacks = [{"type": "dialog"}, {"type": "tick"}, {"type": "time_limit", "minutes": 6}]
    metrics = run("baselines/cvae_co", {"trainer.callbacks": callbacks})
    assert [step.batch["player"] for step in clock.steps] == ["cvae", "autoencoder"] * 2
    assert "validation_keyword_relevance" in metrics


def test_a_recovered_run_gets_the_time_that_its_checkpoint_had_left(run, clock):
    settings = {"trainer.minutes": 24 / 0.95, "trainer.checkpointer.save_every_num_batches": 5}
    clock.crash_at = 13
    with pytest.raises(MemoryError):
        run("vae", settings)
    run("vae", settings, recover=True)
    assert [round(20 * step.share) for step in clock.steps][:23] == [*range(13), *range(10, 20)]


def test_a_budget_of_no_time_is_refused(run):
    with pytest.raises(UserError, match="more than 0 minutes"):
        run("vae", {"trainer.minutes": 0})
