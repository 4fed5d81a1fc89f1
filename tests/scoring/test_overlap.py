import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import corpus_bleu

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.scorer import Scorer

quick = settings(derandomize=True, deadline=None, max_examples=50)


def exchanges(words):
    text = st.lists(st.sampled_from(words), min_size=1, max_size=8).map(" ".join)
    two = st.lists(text, min_size=2, max_size=2)
    return st.lists(st.builds(Exchange, st.just([]), two, two, st.just({})), min_size=1, max_size=4)


@quick
@given(exchanges(["Tea", "tea,", "don't", "t", "7:30", "?", "e-mail"]))
def test_rouge_l_and_unigram_f1_equal_the_rouge_score_package(exchanges):
    oracle, scores = (
        RougeScorer(["rougeL", "rouge1"]),
        Scorer(names=["rouge"]).each_reply(exchanges),
    )
    for key, name in {"rouge_l": "rougeL", "unigram_f1": "rouge1"}.items():
        for ours, each in zip(scores[key], exchanges, strict=True):
            theirs = [oracle.score_multi(each.references, reply) for reply in each.responses]
            assert ours == pytest.approx([score[name].fmeasure for score in theirs])


@quick
@given(exchanges("abc"))
def test_corpus_bleu_equals_sacrebleu_on_first_replies(exchanges):
    references = list(zip(*(each.references for each in exchanges), strict=True))
    expected = corpus_bleu([each.responses[0] for each in exchanges], references).score / 100
    scores = Scorer(names=["corpus_bleu"]).score(exchanges)
    assert scores.values["corpus_bleu"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("reference", "half"),
    [
        ("我想喝茶", "我想吃饭"),
        ("मुझे चाय चाहिए अभी", "मुझे चाय चाहो अभ"),
        ("да я хочу чай", "да я не буду"),
    ],
)
def test_every_script_counts(reference, half):
    scorer = Scorer(names=["rouge", "corpus_bleu"])
    same = scorer.score([Exchange([], [reference], [reference])]).values
    assert same == pytest.approx({"corpus_bleu": 1, "rouge_l": 1, "unigram_f1": 1})
    assert scorer.score([Exchange([], [reference], [half])]).values["rouge_l"] == 0.5


@pytest.mark.parametrize(
    ("cleaning", "nothing"), [("readable", ""), ("readable", " "), ("paper", "!")]
)
def test_a_reference_without_tokens_is_no_reference(cleaning, nothing):
    truth = "yes i would like tea"
    lines = [Exchange(["?"], [truth, nothing], [truth]), Exchange(["?"], [nothing], ["No."])]
    scores = Scorer(cleaning, names=["bleu", "rouge", "corpus_bleu"]).score(lines)
    assert list(scores.values.values()) == pytest.approx([1] * 6)
