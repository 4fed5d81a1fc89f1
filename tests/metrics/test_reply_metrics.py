import json
import math
from pathlib import Path

import pytest
from allennlp.common import Params
from allennlp.training.metrics import Metric

from dialog_latent.commands.main import main
from dialog_latent.errors import UserError
from dialog_latent.metrics import families
from dialog_latent.metrics.reply_metrics import ReplyMetrics
from dialog_latent.scoring import pretrained, registry
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.scoring.replies_file import read_replies

FIXTURES = Path(__file__).parents[2] / "fixtures" / "scoring"
REPLIES, ARPA = str(FIXTURES / "replies.jsonl"), str(FIXTURES / "kneser_ney.arpa")
EXCHANGES = read_replies(REPLIES).exchanges
CHEAP = ["paper_bleu", "bleu", "diversity", "ppl", "keyword_relevance", "echo"]


@pytest.mark.parametrize("batch_size", [1, 3, 100])
def test_equals_the_score_command_at_any_batch_size(batch_size, capsys, monkeypatch):
    monkeypatch.delattr(pretrained, "load_pretrained")
    metric = ReplyMetrics("paper", NgramModel.from_arpa(ARPA), CHEAP)
    for start in reversed(range(0, len(EXCHANGES), batch_size)):
        metric(EXCHANGES[start : start + batch_size])
        assert metric.get_metric(reset=False) == {}
    values = metric.get_metric(reset=True)
    assert {type(value) for value in values.values()} == {float}
    assert metric.get_metric(reset=True) == {}

    options = ["--cleaning", "paper", "--ngram-model", ARPA, "--metrics", ",".join(CHEAP)]
    main(["score", REPLIES, "--json", *options])
    printed = json.loads(capsys.readouterr().out)
    assert values == {key: value for key, value in printed.items() if key in registry.columns()}
    assert metric.signature() == printed["signature"]


def test_a_metric_without_its_model_is_named_as_missing():
    metric = families.NgramPerplexity()
    metric(EXCHANGES)
    assert metric.get_metric(reset=True) == {}
    assert "--train" in metric.missing["ppl"]


@pytest.mark.parametrize(
    ("config", "key"),
    [
        ({"type": "reply_metrics", "names": ["asl"]}, "asl"),
        ({"type": "paper_bleu", "bleu_order": 4}, "paper_bleu_hm"),
        ({"type": "sentence_bleu"}, "bleu_hm"),
        ({"type": "diversity", "cleaning": "paper"}, "ttr"),
        ({"type": "ngram_perplexity", "language_model": ARPA}, "ppl"),
        ({"type": "keyword_relevance"}, "keyword_relevance"),
        ({"type": "echo"}, "echo"),
    ],
)
def test_built_from_a_config(config, key):
    metric = Metric.from_params(Params(config))
    metric(EXCHANGES)
    assert key in metric.get_metric(reset=True)


def test_allennlps_own_metrics_are_fed_token_ids():
    types = ["bleu", {"type": "rouge", "ngram_size": 1}, "sequence_accuracy", "unigram_recall"]
    metric = ReplyMetrics(names=["asl"], allennlp_metrics=types)
    for _ in range(2):
        metric([Exchange(["?"], ["a b c d"], ["A b c d"]), Exchange(["!"], ["e f"], ["", "e"])])
        metric([Exchange(["."], [], ["a"])])
        values = metric.get_metric(reset=True)
        assert values["BLEU"] == pytest.approx(math.exp(1 - 6 / 5) * (4 / 5) ** (1 / 4))
        assert values["ROUGE-1_R"] == values["accuracy"] == 0.5
        assert values["unigram_recall"] == 0.75


def test_an_unknown_name_fails_at_once():
    with pytest.raises(UserError, match="unknown metric 'blue'"):
        ReplyMetrics(names=["blue"])
