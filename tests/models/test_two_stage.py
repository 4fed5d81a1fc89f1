"""What holds for the paper's GAN and the recommended one alike."""

import json
import shutil

import pytest
import torch

import dialog_latent
from dialog_latent.errors import UserError

GANS = ["cgan", "gpt2/cgan", "paper/vae_am", "paper/vae_am_multi_turn"]


@pytest.fixture(scope="module")
def stage_one(train, vae_archive, gpt2_archive):
    paper = train("paper/vae", {"trainer.num_epochs": 2, "trainer.optimizer.lr": 0.01})
    archives = {"paper": paper, "gpt2": gpt2_archive, "cgan": vae_archive}
    return lambda name: archives[name.split("/")[0]]


@pytest.fixture
def trainer(untrained, stage_one):
    return lambda name: untrained(name, vae=stage_one(name))


@pytest.mark.parametrize("name", [*GANS, "paper/vae_a", "paper/vae_m"])
def test_the_archive_stands_alone(train, stage_one, tmp_path, name):
    copy = shutil.copy(stage_one(name), tmp_path)
    archive = train(name, vae=copy)
    frozen = dialog_latent.load(copy)._model.state_dict()
    shutil.rmtree(tmp_path)

    predictor = dialog_latent.load(archive)
    replies = predictor.reply(["Hello.", "How are you today?"])
    assert len(replies) == 10 and all(replies)
    torch.testing.assert_close(predictor._model.vae.state_dict(), frozen, atol=0, rtol=0)
    metrics = json.loads((archive.parent / "metrics.json").read_text())
    assert metrics["training_code_spread"] > 0
    assert ("training_discriminator_accuracy" in metrics) == (name != "paper/vae_m")
    assert " -> " in (archive.parent / "out.log").read_text()


@pytest.mark.parametrize("name", GANS)
def test_the_players_take_turns_and_the_vae_encodes_nothing_again(trainer, name):
    trainer = trainer(name)
    model = trainer.model.train()
    model.vae.encoder.register_forward_hook(lambda *_: pytest.fail("encoded twice"))
    assert not model.vae.training
    for batch, _ in zip(trainer.data_loader, range(4), strict=False):
        before = {key: value.clone() for key, value in model.named_parameters()}
        trainer.optimizer.param_groups[0]["lr"] = trainer.optimizer.param_groups[-1]["lr"] = 0.01
        trainer.optimizer.zero_grad()
        model(**batch)["loss"].backward()
        trainer.optimizer.step()
        moved = {k.split(".")[0] for k, v in model.named_parameters() if not v.equal(before[k])}
        assert moved & {"generator", "discriminator", "vae"} == {batch["player"]}


@pytest.mark.parametrize("name", ["cgan", "paper/vae_am_multi_turn"])
def test_earlier_turns_and_speakers_count_but_later_turns_do_not(trainer, name):
    trainer = trainer(name)
    model = trainer.model.eval().requires_grad_(False)
    for parameter in model.parameters():
        parameter += 0.1 * torch.randn_like(parameter)
    first, second, third = trainer.data_loader.fields[:3]
    assert third.context[:2] == second.context

    def codes(*examples):
        with torch.no_grad():
            return model.generate(examples, model.options).codes[:10]

    alone = codes(second)
    second.references = third.references
    torch.testing.assert_close(codes(second, third, first), alone)
    second.own_turns = [False, False]
    assert not codes(second).allclose(alone)
    second.context, second.own_turns = second.context[1:], [False]
    assert not codes(second).allclose(alone)


def test_validation_can_stop_early_but_evaluation_does_not(untrained, vae_archive):
    trainer = untrained("cgan", {"model.validation_contexts": 5}, vae=vae_archive)
    model, examples = trainer.model.eval(), trainer.data_loader.fields[:3]
    with torch.no_grad():
        for _ in range(2):
            assert [len(model(examples)["lines"]) for _ in range(3)] == [3, 2, 0]
            model.get_metrics(reset=True)
        model.finish_training_run()
        assert [len(model(examples)["lines"]) for _ in range(3)] == [3, 3, 3]


def test_the_wrong_stage_one_is_refused(train, vae_archive, cgan_archive, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("\n\n".join(f"Is it {n}?\nNo, {n + 1}." for n in range(20)))
    paper_cleaning = {f"{kind}dataset_reader.cleaning": "paper" for kind in ("", "validation_")}
    for name, variables, cause in [
        ("cgan", {"vae": tmp_path / "missing.tar.gz"}, "Train stage 1 first"),
        ("cgan", {"vae": cgan_archive}, "not a stage 1 archive"),
        ("cgan", {"vae": vae_archive, "overrides": paper_cleaning}, "'readable' cleaning"),
        ("cgan", {"vae": vae_archive, "data": other}, "trained on other data"),
    ]:
        with pytest.raises(UserError, match=cause):
            train(name, **variables)
