import json

import pytest
import torch

import dialog_latent
from dialog_latent.modules.latents.gaussian import Gaussian


def test_training_lowers_the_loss_and_logs_table_3(vae_archive):
    first, last = (
        json.loads((vae_archive.parent / f"metrics_epoch_{epoch}.json").read_text())
        for epoch in (0, 7)
    )
    assert last["validation_objective"] < first["validation_objective"]
    assert last["validation_nll"] < 0.8 * first["validation_nll"]
    for name in ("kl", "active_units", "reconstruction_bleu", "dist_1", "dist_2"):
        assert last[f"validation_{name}"] > 0


def test_the_vocabulary_comes_from_train_alone(train, tmp_path):
    (tmp_path / "train.txt").write_text("red\ngreen\n\nred\nblue\n")
    (tmp_path / "validation.txt").write_text("purple\npink\n")
    (tmp_path / "test.txt").write_text("brown\ngrey\n")
    vectors = tmp_path.parent / "vectors.txt"
    vectors.write_text("red" + " 0.5" * 64 + "\n")
    overrides = {
        "model.embedding.pretrained_file": str(vectors),
        "model.embedding.trainable": False,
    }
    archive = train("paper/vae", overrides, data=tmp_path)
    vectors.unlink()

    model = dialog_latent.load(archive)._model
    words = model.vocab.get_token_to_index_vocabulary()
    assert set(list(words)[2:]) == {"red", "green", "blue"}
    assert model.embedding.weight[words["red"]].tolist() == [0.5] * 64


def test_a_collapsed_posterior_is_reported(train):
    archive = train("vae", {"model.kl_weight": {"final": 100, "steps": 1}})
    assert "The posterior has collapsed" in (archive.parent / "out.log").read_text()


def test_the_kl_term_equals_torchs():
    mean, log_variance = torch.randn(2, 5, 7, generator=torch.Generator().manual_seed(0))
    normal = torch.distributions.Normal
    plain = torch.distributions.kl_divergence(normal(mean, (log_variance / 2).exp()), normal(0, 1))
    assert Gaussian(mean, log_variance).kl_from_standard() == pytest.approx(plain.sum(1), rel=1e-5)
