import csv

import pytest

from dialog_latent.corpora.corpus import read_split
from dialog_latent.corpora.dialog import pairs
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.floors import floors
from dialog_latent.scoring.scorer import Scorer

EXCHANGES = [Exchange(["old", f"q{i}"], [f"r{i}"], [f"a{i}"] * (i + 1)) for i in range(5)]


def test_no_floor_is_given_its_own_contexts_answers():
    result = floors(EXCHANGES)
    assert sorted(result["shuffled"]) == [exchange.responses for exchange in EXCHANGES]
    for i, exchange in enumerate(EXCHANGES):
        assert result["shuffled"][i] != exchange.responses
        assert f"r{i}" not in result["random_reference"][i]
        assert result["echoed"][i] == [f"q{i}"] * (i + 1)


def test_the_random_floor_says_where_it_drew_from():
    result = floors(EXCHANGES, ["trained"])
    assert "random_reference" not in result
    assert result["random_training"][1] == ["trained", "trained"]


def test_floors_on_dailydialog(real_data):
    data = real_data
    test = data / "dailydialog_deduplicated" / "df_daily_test_without_duplicates.csv"
    rows = list(csv.reader(test.read_text(encoding="utf-8").splitlines()))[1:601]
    exchanges = [Exchange([query], [reply], [reply] * 10) for query, reply in rows]
    train = pairs(read_split("custom", str(data / "dailydialog"), "train"))
    others = floors(exchanges, [pair.references[0].text for pair in train])
    scorer = Scorer("paper", names=["paper_bleu_hm", "inter_2", "asl"])
    results = scorer.score_systems(exchanges, list(others.values()))[1:4]
    expected = [(0.260, 0.97, 13.7), (0.331, 0.10, 21.0), (0.233, 0.10, 13.8)]
    for scores, (bleu, inter_2, length) in zip(results, expected, strict=True):
        assert scores.values["paper_bleu_hm"] == pytest.approx(bleu, abs=0.006)
        assert scores.values["inter_2"] == pytest.approx(inter_2, abs=0.01)
        assert scores.values["asl"] == pytest.approx(length, abs=0.3)
