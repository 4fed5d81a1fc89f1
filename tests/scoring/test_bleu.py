import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.metrics import bleu
from dialog_latent.scoring.reply_set import Groups, ReplySet, reply_sets
from dialog_latent.scoring.sentences import Sentences

CASES = Path(__file__).parents[2] / "fixtures" / "scoring" / "paper_bleu_nltk_3.4.5.tsv"
sentences = st.lists(st.sampled_from("abc"), max_size=9).map(" ".join)
pairs = st.lists(st.tuples(sentences, sentences), min_size=1, max_size=6)
quick = settings(derandomize=True, deadline=None, max_examples=80)


def reply_set(pairs):
    """Built directly, since `reply_sets` leaves out empty references."""
    sentences = Sentences(text.split() for pair in pairs for text in pair)
    rows = np.arange(len(sentences) // 2)
    ones = np.ones_like(rows)
    return ReplySet([], sentences, rows, Groups(2 * rows, ones), Groups(2 * rows + 1, ones))


@pytest.fixture(scope="module")
def cases():
    return list(csv.DictReader(CASES.read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("order", bleu.ORDERS)
def test_paper_bleu_equals_old_nltk(cases, order):
    scores = bleu.paper_sentence_bleu(reply_set((c["reference"], c["reply"]) for c in cases), order)
    assert scores == pytest.approx([float(c[f"order_{order}"]) for c in cases], abs=1e-9, rel=0)


def test_paper_bleu_with_an_end_token_equals_old_nltk(cases):
    replies = reply_set((case["reference"], case["reply"]) for case in cases)
    scores = bleu.PaperBleu(bleu_end_token=True).each_pair(replies)
    assert scores == pytest.approx([float(c["order_3_end"]) for c in cases], abs=1e-9, rel=0)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("i would like some coffee .", 0.492963620),
        ("yes , i would like some tea .", 1.153887578),
        ("yes", 0),
    ],
)
def test_paper_bleu_can_exceed_one(reply, expected):
    replies = reply_set([("yes , i would like some tea .", reply)])
    assert bleu.paper_sentence_bleu(replies) == pytest.approx([expected], abs=1e-9)


def check_against_sacrebleu(pairs):
    oracle = BLEU(tokenize="none", effective_order=True)
    expected = [oracle.sentence_score(reply, [truth]).score / 100 for truth, reply in pairs]
    assert bleu.sentence_bleu(reply_set(pairs)) == pytest.approx(expected, abs=1e-12)


def test_sentence_bleu_equals_sacrebleu(cases):
    check_against_sacrebleu([(case["reference"], case["reply"]) for case in cases])


@quick
@given(pairs)
def test_sentence_bleu_equals_sacrebleu_on_any_text(pairs):
    check_against_sacrebleu(pairs)


@quick
@given(pairs)
def test_corpus_bleu_equals_sacrebleu(pairs):
    truths, replies = zip(*pairs, strict=True)
    expected = BLEU(tokenize="none", smooth_method="none").corpus_score(replies, [truths]).score
    score = bleu.corpus_bleu([text.split() for text in replies], [text.split() for text in truths])
    assert type(score) is float
    assert score == pytest.approx(expected / 100, abs=1e-12)


def test_corpus_bleu_of_nothing_is_zero():
    assert bleu.corpus_bleu([], []) == 0


def test_avg_takes_each_replys_best_reference_and_max_each_references_best_reply():
    exchanges = [
        Exchange(["?"], ["a b", "c d"], ["a b", "x", "y"]),
        Exchange(["?"], ["e f"], ["e f"]),
    ]
    values = {
        k: v.value for k, v in bleu.Bleu().measure(reply_sets(exchanges, str.split)[0]).items()
    }
    average, best = (1 / 3 + 1) / 2, (1 / 2 + 1) / 2
    harmonic = 2 * average * best / (average + best)
    assert values == pytest.approx({"bleu_avg": average, "bleu_max": best, "bleu_hm": harmonic})
