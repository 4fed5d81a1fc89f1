import pytest

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.scoring.scorer import Scorer
from dialog_latent.scoring.signature import differences, in_canonical_order, parse, signature

A, B = Exchange(["Hi."], ["Hello."], ["x"]), Exchange(["Tea?"], ["Yes."], ["y"])
BASE = signature(Scorer(), [A, B])


def test_order_earlier_turns_replies_and_decoding_do_not_matter():
    exchanges = [B._replace(context=["Sit down.", "TEA ?"]), A._replace(responses=["z"])]
    other = signature(Scorer(), exchanges, {"decoding": "greedy", "seed": 0})
    assert differences(BASE, other) == []
    assert (parse(BASE)["seed"], parse(other)["seed"]) == ("unknown", "0")


@pytest.mark.parametrize(
    ("scorer", "second", "fields"),
    [
        (Scorer(), B._replace(references=["No."]), "data"),
        (Scorer(), B._replace(responses=["x", "y"]), "replies coherence"),
        (Scorer("wordpunct"), B, "cleaning"),
        (Scorer(bleu_order=4), B, "paper_bleu"),
        (Scorer(bleu_end_token=True), B, "paper_bleu"),
        (Scorer(encoder="intfloat/e5-small-v2"), B, "relevance"),
    ],
)
def test_data_and_scoring_matter(scorer, second, fields):
    assert differences(BASE, signature(scorer, [A, second])) == fields.split()


@pytest.mark.parametrize(("context", "references"), [(["Hi."], ["Yes."]), ([], ["Yes."]), ([], [])])
def test_lines_of_the_same_example_keep_their_order(context, references):
    lines = [Exchange(context, references, [reply]) for reply in "zxy"]
    assert in_canonical_order([B, *lines], "readable") == [*lines, B]


def test_it_matters_which_context_has_more_replies():
    first = signature(Scorer(), [A._replace(responses=["x", "y"]), B])
    assert differences(first, signature(Scorer(), [A, B._replace(responses=["x", "y"])])) == [
        "replies"
    ]


def test_language_models_matter_only_when_both_results_have_one():
    first, second = (
        signature(Scorer(language_model=NgramModel.train([[word]])), [A, B]) for word in "ab"
    )
    assert differences(first, second) == ["ppl"]
    assert differences(first, BASE) == differences(BASE, first) == []
