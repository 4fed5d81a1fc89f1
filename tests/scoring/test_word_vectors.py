import pytest

from dialog_latent.errors import UserError
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.scorer import Scorer

VECTORS = "a 1 0\nb 0 2\nc -3 0\n"


def score(tmp_path, content, references, responses):
    (tmp_path / "vectors.txt").write_text(content)
    scorer = Scorer(names=["embedding"], word_vectors=tmp_path / "vectors.txt")
    return list(scorer.score([Exchange(["?"], references, responses)]).values.values())


@pytest.mark.parametrize(
    "content",
    [VECTORS, "3 2\n" + VECTORS, VECTORS.replace(" ", "\t"), VECTORS.replace("b", "b b 5 5\nb")],
)
def test_average_extrema_and_greedy(tmp_path, content):
    # The reply sums to (-2, 2), and its extrema are (-3, 2).
    expected = [2 / 8**0.5, 2 / 13**0.5, (1 + 1 / 3) / 2]
    assert score(tmp_path, content, ["b"], ["a b c unlisted"]) == pytest.approx(expected)


def test_the_best_reference_counts_and_an_empty_reply_scores_zero(tmp_path):
    assert score(tmp_path, VECTORS, ["c", "a"], ["a", ""]) == pytest.approx([0.5] * 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 0\nb 1\n", "line 2: expected a word and 2 numbers"),
        ("a 1 nan\n", "line 1"),
        ("x 1 0\n", "none of the words"),
        ("", "none of the words"),
    ],
)
def test_bad_files(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        score(tmp_path, content, ["a"], ["b"])
