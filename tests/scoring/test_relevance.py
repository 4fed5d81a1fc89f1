import random

import numpy as np
import pytest

from dialog_latent.corpora.corpus import read_split
from dialog_latent.corpora.dialog import pairs
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.floors import CONSTANT_REPLY, floors
from dialog_latent.scoring.metrics.relevance import CosineGain
from dialog_latent.scoring.reply_set import reply_sets
from dialog_latent.scoring.scorer import Scorer


@pytest.fixture(scope="module")
def honest():
    """Replies that hold a random third of their reference's words."""
    generator = random.Random(0)
    exchanges = []
    for pair in pairs(read_split("sample", None, "train")):
        context, reference = pair.context, pair.references[0]
        words = reference.text.split()
        reply = " ".join(generator.sample(words, max(1, len(words) // 3)))
        exchanges.append(Exchange([context[-1].text], [reference.text], [reply]))
    return exchanges[:1000]


def keyword_relevance(exchanges, reply=lambda exchange: exchange.responses[0]):
    changed = [exchange._replace(responses=[reply(exchange)]) for exchange in exchanges]
    return Scorer(names=["keyword_relevance"]).score(changed).values["keyword_relevance"]


def test_context_blind_replies_and_echoes_score_nothing(honest):
    others = floors(honest)
    ours, *theirs = Scorer(names=["keyword_relevance"]).score_systems(honest, list(others.values()))
    scores = {
        key: each.values["keyword_relevance"] for key, each in zip(others, theirs, strict=True)
    }
    assert ours.values["keyword_relevance"] > 0.3
    assert scores["constant"] == pytest.approx(0, abs=1e-12)
    assert scores["shuffled"] == pytest.approx(0, abs=0.01)
    assert scores["random_reference"] == pytest.approx(0, abs=0.01)
    assert scores["echoed"] < 0


def test_a_longer_reply_does_not_win(honest):
    plain = keyword_relevance(honest)
    everything = " ".join(exchange.references[0] for exchange in honest[:40])
    assert keyword_relevance(honest, lambda each: f"{each.responses[0]} {CONSTANT_REPLY}") < plain
    assert keyword_relevance(honest, lambda each: f"{each.responses[0]} {everything}") < plain
    assert keyword_relevance(honest, lambda each: f"{each.responses[0]} {each.context[0]}") < plain
    repeated = keyword_relevance(honest, lambda each: " ".join(each.responses * 3))
    assert repeated == pytest.approx(plain, abs=1e-3)


def test_relevance_is_own_cosine_minus_mean_cosine():
    vectors = np.random.default_rng(0).normal(size=(9, 4))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    layout = [([0, 1], [2, 3, 4]), ([5], [6]), ([7], [8, 2])]
    exchanges = [Exchange(["0"], [*map(str, truths)], [*map(str, ours)]) for truths, ours in layout]
    (replies,) = reply_sets(exchanges, str.split)
    table = vectors[[int(word) for (word,) in replies.sentences]]

    cosines = np.array([[(vectors[a] @ vectors[b].T).mean() for b, _ in layout] for _, a in layout])

    class Given(CosineGain):
        columns = dict.fromkeys(["gain"])

        def vectors(self, replies):
            return table[replies.replies.rows], table[replies.references.rows]

    expected = cosines.diagonal().mean() - cosines.mean()
    assert Given().measure(replies)["gain"].value == pytest.approx(expected)
    assert replies.replies.mean(Given().each_reply(replies)["gain"]).mean() == pytest.approx(
        expected
    )
