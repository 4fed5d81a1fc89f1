"""Parts that a config chooses by `type`, and each model's likelihood."""

import copy
from dataclasses import replace

import pytest
import torch

import dialog_latent
from dialog_latent.errors import UserError

BASELINES = ["seq2seq_mmi", "wed_s", "hred", "vhred", "cvae", "cvae_co", "vhcr", "dialogwae_gmp"]
CONDITIONS = [{"type": "history", "hidden_dim": 8}, {"type": "speaker", "dim": 4, "dropout": 0}]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Few dialogs, so that a model is quick to build."""
    folder = tmp_path_factory.mktemp("parts")
    dialog = "Ann: tea or milk\nBob: milk please\nAnn: hot or cold\nBob: hot\n\n"
    other = "Bob: is it far\nCy: no\nBob: so let us walk\n\n"
    for split, repeats in {"train": 6, "validation": 1, "test": 1}.items():
        (folder / f"{split}.txt").write_text((dialog + other) * repeats)
    return folder


@pytest.fixture(scope="module")
def stage_one(train, corpus):
    return train("vae", {"trainer.num_epochs": 1}, data=corpus)


@pytest.fixture
def build(untrained, corpus, stage_one, precision):
    precision("float32")

    def model_and_examples(name, **keys):
        overrides = {f"model.{key}": copy.deepcopy(value) for key, value in keys.items()}
        if name in BASELINES:
            name = f"baselines/{name}"
        overrides["dataset_reader.max_turns"] = 4
        trainer = untrained(name, overrides, data=corpus, vae=stage_one)
        return trainer.model, trainer.data_loader.fields[:5]

    return model_and_examples


@pytest.mark.parametrize(
    "encoder",
    [
        {"type": "boe"},
        {"type": "cnn", "num_filters": 4, "ngram_filter_sizes": [2, 9]},
        {"type": "gru", "hidden_size": 6, "bidirectional": True},
    ],
    ids=lambda encoder: encoder["type"],
)
@pytest.mark.parametrize("name", ["vae", "hred", "wed_s"])
def test_allennlps_encoders_plug_in(build, name, encoder):
    model, fields = build(name, encoder=encoder)
    model.train()(fields)["loss"].backward()
    assert all(each.grad is not None for each in model.encoder.parameters())
    with torch.no_grad():
        assert len(model.eval().preview(fields)) == 5


def test_chosen_parts_survive_the_archive(train, corpus):
    encoder = {"type": "cnn", "num_filters": 4}
    keys = {"model.encoder": encoder, "model.conditions": copy.deepcopy(CONDITIONS)}
    archive = train("baselines/hred", keys | {"model.decoding": {"type": "nucleus"}}, data=corpus)
    predictor = dialog_latent.load(archive)
    assert predictor._model.conditions[1].speakers.count_nonzero() == 3
    assert len(predictor.reply(["tea or milk", "tea"], max_length=4)) == 10


def test_attention_asks_for_an_encoder_that_has_word_vectors(build):
    model, examples = build("seq2seq_mmi", encoder={"type": "boe"})
    with pytest.raises(UserError, match="attention needs"):
        model.train()(examples)


@pytest.mark.parametrize("name", [*BASELINES, "cgan", "paper/vae_am"])
def test_conditions_reach_the_replies_and_the_likelihood_is_seeded(build, name):
    model, examples = build(name, conditions=CONDITIONS, likelihood_samples=3)
    for player in model.players or [None]:
        model.train()(examples, player)["loss"].backward()
    assert all(each.grad.any() for each in model.conditions.parameters())

    with torch.no_grad():
        together = model.eval().log_likelihood(examples)
        alone = torch.cat([model.log_likelihood([each]) for each in examples])
        torch.testing.assert_close(together, alone, atol=1e-3, rtol=0)
        assert len(model.reply(examples, replace(model.options, max_length=3))) == 5

        def spoken_by(speaker):
            example = copy.copy(examples[0])
            example.conditions = example.conditions._replace(speaker=speaker)
            return float(model.log_likelihood([example]))

        assert spoken_by("Ann") != spoken_by("Bob") != spoken_by("Stranger") == spoken_by("")


@pytest.mark.parametrize("name", ["cgan", "paper/vae_am"])
def test_the_discriminator_sees_the_conditions(build, name):
    model, examples = build(name, conditions=CONDITIONS)
    model.train()(examples, "discriminator")["loss"].backward()
    first_layer = getattr(model.discriminator, "condition", model.discriminator)[0]
    assert first_layer.weight.grad[:, -model.conditions.output_dim :].any(0)[-4:].all()
    assert all(each.grad is None for each in model.conditions.parameters())


@pytest.mark.parametrize("name", ["vhred", "cvae_co", "cgan"])
@torch.no_grad()
def test_a_bound_rises_to_the_likelihood_that_prior_samples_estimate(build, name):
    model, examples = build(name, likelihood_samples=1000)
    model, example = model.eval(), examples[:1]
    weights = model.log_weights(example, 1000)
    bound = model.log_likelihood(example)

    def prior_sample(posterior, prior, noise):
        codes = prior.repeat(len(noise)).sample(noise)
        return codes, torch.zeros(len(codes))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "dialog_latent.modules.latents.gaussian.Gaussian.importance_sample", prior_sample
        )
        estimate = model.log_likelihood(example)
    assert weights.mean() < bound
    assert float(bound) == pytest.approx(float(estimate), abs=0.5)


@pytest.mark.parametrize("name", ["cgan", "paper/vae_am"])
@pytest.mark.parametrize("decoding", ["nucleus", "beam"])
@torch.no_grad()
def test_two_stage_models_take_any_strategy(build, name, decoding):
    model, examples = build(name, decoding={"type": decoding})
    options = replace(model.options, num_responses=3, diversity=0, max_length=4)
    replies = model.eval().reply(examples, options)
    assert len(set(replies[0])) > 1 and decoding in model.settings["decoding"]
    assert replies[-1:] == model.reply(examples[-1:], options)
