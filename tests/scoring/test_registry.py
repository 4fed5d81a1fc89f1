from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

from dialog_latent.errors import UserError
from dialog_latent.scoring import registry
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.metric import Column, ReplyMetric, Sample
from dialog_latent.scoring.scorer import Scorer
from dialog_latent.scoring.signature import parse, signature
from dialog_latent.scoring.statistics.bootstrap import intervals

EXCHANGES = [
    Exchange(["Hi.", "Who is it?"], [], ["Ann here.", "Nobody."], {"speaker": "Ann"}),
    Exchange([], ["Fine."], ["Fine."]),
    Exchange(["And you?"], ["I am Bo."], ["I am Bo.", "Bo!"], {"speaker": "Bo"}),
    Exchange(["Well?"], ["No."], []),
]


class OwnName(ReplyMetric):
    columns: ClassVar = {"says_name": Column("Name", "Whether a reply holds its speaker's name.")}
    needs_context = True

    def __init__(self, cleaning, weight=1):
        self.weight, self.signature = weight, f"{cleaning}-{weight}"

    def each_reply(self, replies):
        found = [
            each.conditions.get("speaker", "?") in reply
            for each in replies.exchanges
            for reply in each.responses
        ]
        return {"says_name": self.weight * np.array(found)}


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr(registry, "_METRICS", registry.metrics())
    registry.register("own_name")(OwnName)


@pytest.mark.parametrize(
    ("name", "weight"), [("own_name", 1), ("says_name", 1), ({"type": "own_name", "weight": 5}, 5)]
)
def test_a_users_metric_is_chosen_by_name_key_or_type(name, weight):
    scorer = Scorer("paper", names=[name, "asl"])
    scores = scorer.score(EXCHANGES)
    assert scores.values["says_name"] == pytest.approx(weight * 3 / 5)
    assert set(intervals(scores.statistics)) == {"asl", "says_name"}
    assert parse(signature(scorer, EXCHANGES))["own_name"] == f"paper-{weight}"
    assert scorer.each_reply(EXCHANGES)["says_name"] == [[weight, 0], [None], [weight] * 2, []]


def test_default_stands_for_the_usual_metrics():
    assert Scorer(names=["own_name", "default"]).keys == [*Scorer().keys, "says_name"]
    assert "lm_ppl" not in Scorer().keys and "lm_ppl" in Scorer(pretrained_lm="some").keys


def test_a_slow_metric_samples_unless_it_is_named_and_the_signature_says_so(monkeypatch):
    monkeypatch.setattr(OwnName, "by_default", True)
    monkeypatch.setattr(OwnName, "default_sample", Sample(2))
    monkeypatch.setattr(registry, "_METRICS", {"own_name": OwnName})
    assert Scorer().score(EXCHANGES).values == {"says_name": 1}
    assert parse(signature(Scorer(), EXCHANGES))["own_name"] == "readable-1+first-of-2"
    assert parse(signature(Scorer(), EXCHANGES[:2]))["own_name"] == "readable-1+first"
    assert Scorer(names=["own_name"]).score(EXCHANGES).values == {"says_name": 0.6}


def test_the_example_in_the_docs_runs():
    page = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text(encoding="utf-8")
    names = {"__name__": "example"}
    exec(page.split("```python")[1].split("```")[0], names)
    assert names["scores"].values["asks"] == 0.5


def test_mistakes_are_named():
    with pytest.raises(UserError, match="unexpected keyword argument 'wait'"):
        Scorer(names=[{"type": "own_name", "wait": 1}])
    with pytest.raises(UserError, match="another metric has the name 'echo'"):
        registry.register("echo")(OwnName)


def test_every_column_is_explained():
    for column in registry.columns().values():
        assert column.explanation.endswith(".") and column.group and column.heading
    assert registry.column("from_elsewhere").better == 0
