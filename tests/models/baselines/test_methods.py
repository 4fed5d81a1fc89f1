"""What makes each baseline the method that it is named after."""

from dataclasses import replace

import pytest
import torch

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.models.baselines.dialogwae import gradient_penalty
from dialog_latent.models.baselines.threads import Threads
from dialog_latent.models.baselines.wed_s import mmd
from dialog_latent.modules.latents.gaussian import Gaussian
from dialog_latent.reporting.run_folder import training_seconds


def learning(model, examples, player=None):
    """The parts of the model that this batch would update."""
    model.zero_grad(set_to_none=True)
    model.train()(examples, player)["loss"].backward()
    return {
        name.split(".")[0]
        for name, value in model.named_parameters()
        if value.grad is not None and value.grad.any()
    }


@pytest.fixture
def build(untrained):
    def model_and_examples(name, overrides=None):
        trainer = untrained(f"baselines/{name}", overrides)
        return trainer.model, trainer.data_loader.fields[:12]

    return model_and_examples


def test_retrieval_ranks_the_same_query_first_and_keeps_to_length_bounds(train):
    import dialog_latent

    predictor = dialog_latent.load(train("baselines/retrieval"))
    assert any("fine" in reply for reply in predictor.reply("How are you today?"))
    assert all(len(reply.split()) <= 4 for reply in predictor.reply("Hello.", max_length=4))


def test_retrieval_scores_what_followed_like_queries(train):
    import dialog_latent

    model = dialog_latent.load(train("baselines/retrieval"))._model
    query = [model.utterance("How are you today?")]
    found = model.reply([Example(query, [False])], model.options)[0][0]
    replies = [model.utterance(text) for text in (found, "purple elephants")]
    scores = model.score([Example(query, [False], [reply]) for reply in replies])
    assert scores.tolist() == pytest.approx([1, 0], abs=0.2)


def test_retrieval_reports_a_training_time_like_any_other_run(train):
    assert training_seconds(train("baselines/retrieval").parent) is not None


def test_mmi_keeps_the_candidates_that_best_explain_the_query(build):
    model, examples = build("seq2seq_mmi", {"model.mmi_weight": 1, "model.length_bonus": 0})
    assert learning(model, examples) == {"embedding", "replier", "asker"}
    with torch.no_grad():
        best = model.eval().generate(examples[:1], replace(model.options, max_length=5)).sentences
        scores = model.mutual_information(examples[:1], best)
    assert scores.diff().max() < 0.05 < scores[0] - scores[-1] + 0.05


def test_the_mmd_of_matched_samples_is_near_zero():
    first, second = torch.randn(2, 300, 16, generator=torch.Generator().manual_seed(0))
    assert abs(mmd(first, second)) < 0.01
    assert mmd(first + 1, second) > 0.2


def test_hred_reads_a_dialog_once_and_never_looks_ahead(build, precision):
    precision("float32")
    model, examples = build("hred")
    threads = Threads(examples, join=True)
    assert len(threads.turns) == len(examples) < len(Threads(examples, join=False).turns)
    joined = model.train().read_context(examples, model.encode(examples))
    alone = [model.read_context([each], model.encode([each])) for each in examples]
    torch.testing.assert_close(joined, torch.cat(alone), atol=1e-5, rtol=0)


def test_vhreds_kl_is_from_a_learned_prior(build):
    model, examples = build("vhred")
    assert "latent" in learning(model, examples) and model.latent.prior[0].weight.grad.any()
    q, p = (Gaussian(*torch.randn(2, 3, 4)) for _ in range(2))
    normals = [torch.distributions.Normal(g.mean, (g.log_variance / 2).exp()) for g in (q, p)]
    torch.testing.assert_close(q.kl_from(p), torch.distributions.kl_divergence(*normals).sum(1))


def test_cvaes_bag_of_words_loss_reaches_the_posterior(build):
    model, examples = build("cvae", {"model.kl_weight.final": 0})
    model.reconstruction = lambda *_: 0
    assert {"bag_of_words", "latent"} <= learning(model, examples)


def test_cvae_cos_halves_alternate_and_the_decoder_is_handed_over(build):
    model, examples = build("cvae_co", {"model.handover.steps": 1000})
    assert learning(model, examples, "cvae") == {"latent", "imitator"}
    autoencoder = {"embedding", "encoder", "context", "code", "decoder"}
    assert learning(model, examples, "autoencoder") == autoencoder
    model.handover.step.fill_(1000)
    assert learning(model, examples, "autoencoder") == autoencoder - {"code"}


def test_vhcr_drops_utterances_in_training_only(build):
    model, examples = build("vhcr", {"model.utterance_drop": 0.9})
    assert {"unknown_turn", "conversation"} <= learning(model, examples)
    with torch.no_grad():
        before, _ = model.eval().condition(examples, model.encode(examples))
        model.unknown_turn += 9
        assert model.condition(examples, model.encode(examples))[0].equal(before)


def test_dialogwaes_players_and_mixture_weights_all_learn(build):
    model, examples = build("dialogwae_gmp")
    assert learning(model, examples, "critic") == {"critic"}
    assert learning(model, examples, "autoencoder") & {"prior", "critic", "posterior"} == {
        "posterior"
    }
    assert learning(model, examples, "generator") == {"prior", "posterior"}
    assert model.prior.weights[-1].weight.grad.any()


def test_the_gradient_penalty_is_of_each_row_not_of_the_batch_mean():
    critic = torch.nn.Linear(3, 1)
    critic.weight.data = torch.tensor([[0.6, 0.8, 5.0]])
    penalty = gradient_penalty(critic, torch.randn(50, 2), torch.randn(50, 2), torch.randn(50, 1))
    assert penalty < 1e-10
