import math

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.data.data_loaders import SimpleDataLoader
from allennlp.models import Model
from allennlp.training import GradientDescentTrainer, Trainer, TrainerCallback

from dialog_latent.files import read_json
from dialog_latent.models.stage_one.vae import Vae


@TrainerCallback.register("updates", exist_ok=True)
class Updates(TrainerCallback):
    """Leaves on the model the batches of each update."""

    def on_start(self, trainer, **_):
        assert trainer.model.in_training_run
        trainer.model.updates = []

    def on_batch(self, trainer, inputs, *_, is_training, **__):
        if is_training:
            trainer.model.updates.append(inputs)


@pytest.fixture
def run(config, few_dialogs, tmp_path):
    def train(name, overrides):
        overrides = {"trainer.callbacks": [{"type": "updates"}], **overrides}
        return train_model(config(name, overrides, data=few_dialogs), tmp_path)

    return train


@pytest.mark.parametrize("kind", ["dialog", "gradient_descent"])
def test_the_model_starts_up_whatever_the_callbacks_and_use_amp_is_accepted(run, kind):
    model = run("vae", {"trainer.type": kind, "trainer.use_amp": True, "trainer.num_epochs": 1})
    assert model.updates and not model.in_training_run


def test_another_plugins_model_keeps_allennlps_trainer(tmp_path):
    model, loader = Model(Vocabulary()), SimpleDataLoader([], 1)
    model.layer = torch.nn.Linear(1, 1)
    trainer = Trainer.from_params(
        Params({"optimizer": "adam", "cuda_device": -1}),
        model=model,
        data_loader=loader,
        serialization_dir=str(tmp_path),
    )
    assert type(trainer) is GradientDescentTrainer


def test_an_accumulated_update_is_one_players(run):
    settings = {"trainer.num_gradient_accumulation_steps": 3, "data_loader.batch_size": 9}
    model = run("baselines/cvae_co", settings | {"trainer.num_epochs": 1})
    players = [[batch["player"] for batch in update] for update in model.updates]
    assert players == [["cvae"] * 3, ["autoencoder"] * 3] * (len(players) // 2)
    first, second = (
        [id(each) for update in model.updates[turn::2] for b in update for each in b["examples"]]
        for turn in (0, 1)
    )
    assert first == second and len(set(first)) == len(first) > 27


def test_a_missing_validation_loss_is_not_zero_and_nan_is_not_best(run, tmp_path, monkeypatch):
    scores = iter([math.nan, 1.0])
    autoencode = Vae.autoencode

    def without_loss(self, *arguments):
        output = autoencode(self, *arguments)
        return output if self.training else {}

    def get_metrics(self, reset=False):
        return {"score": next(scores)} if reset and not self.training else {}

    monkeypatch.setattr(Vae, "autoencode", without_loss)
    monkeypatch.setattr(Vae, "get_metrics", get_metrics)
    run("vae", {"trainer.validation_metric": "+score"})
    metrics = read_json(tmp_path / "metrics.json")
    assert "validation_loss" not in metrics
    assert (metrics["best_epoch"], metrics["best_validation_score"]) == (1, 1.0)
