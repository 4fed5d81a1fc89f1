from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.metrics.diversity import distinct
from dialog_latent.scoring.scorer import Scorer

tokens = st.lists(st.sampled_from("abcd"), max_size=6)
contexts = st.lists(
    st.tuples(tokens, st.lists(tokens, min_size=1, max_size=4)), min_size=1, max_size=5
)
quick = settings(derandomize=True, deadline=None, max_examples=100)


def share(sentences, n):
    ngrams = [tuple(each[i : i + n]) for each in sentences for i in range(len(each) - n + 1)]
    return len(set(ngrams)) / len(ngrams) if ngrams else None


@quick
@given(contexts)
def test_equals_the_definitions(contexts):
    replies = [reply for _, group in contexts for reply in group]
    parts = {
        "asl": map(len, replies),
        "ttr": [share(replies, 1)],
        "echo": [
            len({*query} & {*reply}) / max(len({*query, *reply}), 1) >= 0.6
            for query, group in contexts
            for reply in group
        ],
    }
    for n in (1, 2):
        parts[f"intra_{n}"] = [share([reply], n) for reply in replies]
        parts[f"inter_{n}"] = [share(group, n) for _, group in contexts]
        parts[f"distinct_{n}"] = [share(replies, n)]
    defined = {key: [x for x in values if x is not None] for key, values in parts.items()}

    exchanges = [
        Exchange(["earlier", " ".join(query)], ["z"], [" ".join(reply) for reply in group])
        for query, group in contexts
    ]
    scores = Scorer("wordpunct", names=["diversity", "echo"]).score(exchanges)
    assert scores.values == pytest.approx({key: fmean(x) for key, x in defined.items() if x})
    assert set(scores.missing) == {key for key, x in defined.items() if not x}


@quick
@given(st.lists(tokens, max_size=5), st.integers(1, 5))
def test_distinct(sentences, n):
    assert distinct(sentences, n) == (share(sentences, n) or 0)


def test_long_ngrams_over_a_large_vocabulary_do_not_overflow():
    # With 2**16 words, 64-bit arithmetic would drop the first word of every 5-gram.
    sentences = [[str(i) for i in range(2**16)], *([str(i), *"1234"] for i in range(50))]
    assert distinct(sentences, 5) == share(sentences, 5)
