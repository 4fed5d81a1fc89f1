import pytest

from dialog_latent.scoring.coherence.features import Features
from dialog_latent.scoring.coherence.judge import Judge, load_judge
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.floors import floors
from dialog_latent.scoring.metric import Sample
from dialog_latent.scoring.metrics.coherence import Coherence
from dialog_latent.scoring.scorer import Scorer
from dialog_latent.scoring.signature import parse, signature

EXCHANGES = [Exchange(["Hello.", f"Is it {n}?"], [], [f"It's {n}!", "No."]) for n in range(6)]


@pytest.fixture(scope="module")
def judge(gpt2, tmp_path_factory):
    folder, features = tmp_path_factory.mktemp("judge"), Features(str(gpt2), str(gpt2))
    Judge(features, dict.fromkeys(features.names, 0.1), 0.0, "en").save(folder)
    return str(folder)


@pytest.fixture
def judged(monkeypatch):
    cases, call = [], Judge.__call__

    def recording(self, contexts, replies):
        cases.extend(zip(contexts, replies, strict=True))
        return call(self, contexts, replies)

    monkeypatch.setattr(Judge, "__call__", recording)
    return cases


def test_every_reply_is_judged_once_as_written_after_its_whole_context(judge, judged):
    scorer = Scorer("paper", names=["coherence"], judge=judge)
    value = scorer.score(EXCHANGES).values["coherence"]
    scores = scorer.each_reply(EXCHANGES)["coherence"]
    assert judged == [(tuple(e.context), reply) for e in EXCHANGES for reply in e.responses]
    assert value == pytest.approx(sum(map(sum, scores)) / 12)
    assert parse(signature(scorer, EXCHANGES))["coherence"] == load_judge(judge).signature


def test_by_default_the_work_is_bounded(judge, judged, monkeypatch):
    monkeypatch.setattr(Coherence, "default_sample", Sample(3))
    monkeypatch.setattr(Coherence, "floor_sample", Sample(1))
    scorer, others = Scorer(judge=judge), list(floors(EXCHANGES).values())
    results = scorer.score_systems(EXCHANGES, others)
    assert all("coherence" in each.values for each in results)
    assert [reply for _, reply in judged[:3]] == ["It's 0!", "It's 2!", "It's 4!"]
    assert len(judged) == 3 + len(others)
    assert parse(signature(scorer, EXCHANGES))["coherence"].endswith("+first-of-3")


def test_an_english_judge_reads_no_german(judge, judged):
    german = [Exchange(["Wo ist der Bahnhof?", "Ich weiß es leider nicht."], [], ["Schade."])]
    assert "'de'" in Scorer(names=["coherence"], judge=judge).score(german).missing["coherence"]
    assert not judged


def test_without_its_models_it_is_missing():
    assert "HF_HUB_OFFLINE" in Scorer().score(EXCHANGES).missing["coherence"]
