import gzip
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_latent.errors import UserError
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.scoring.sentences import Sentences

FIXTURES = Path(__file__).parents[2] / "fixtures" / "scoring"
ARPA = FIXTURES / "kneser_ney.arpa"
# Base-10 log probabilities from KenLM's `query`.
KENLM = {
    "id like some tea .": -3.0386004,
    "the train is late again .": -8.098748,
    "zebras like some quinoa": -9.233501,
    "": -1.6235074,
    "yes": -2.9972756,
    "you should get a double , please .": -9.747923,
}


@pytest.fixture(scope="module")
def trained():
    return NgramModel.train(map(str.split, (FIXTURES / "kneser_ney.txt").read_text().splitlines()))


def test_training_gives_kenlms_model(trained):
    kenlm = NgramModel.from_arpa(ARPA)
    assert trained.words == kenlm.words
    for ours, theirs in zip(trained.tables, kenlm.tables, strict=True):
        assert np.array_equal(ours.keys, theirs.keys)
        predicted = theirs.log_probs != 0  # All but <s>.
        assert ours.log_probs[predicted] == pytest.approx(theirs.log_probs[predicted], abs=1e-5)
        assert ours.backoffs == pytest.approx(theirs.backoffs, abs=1e-5)


def test_perplexities_equal_kenlms(trained):
    expected = [10 ** (-total / (len(text.split()) + 1)) for text, total in KENLM.items()]
    assert trained.perplexities(Sentences(map(str.split, KENLM))) == pytest.approx(expected, 1e-5)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.sampled_from(["a", "b", "c", "<s>"]), max_size=6)), st.integers(1, 4))
def test_any_corpus_gives_distributions_that_sum_to_one(corpus, order):
    model = NgramModel.train([["a"], *corpus], order)
    size = len(model.words)
    unigrams = 10.0 ** model.tables[0].log_probs
    assert unigrams.sum() - unigrams[model.words.index("<s>")] == pytest.approx(1, 1e-5)
    if order > 1:
        keys, log_probs, _ = model.tables[1]
        listed = np.bincount(keys // size, 10.0**log_probs, size)
        others = 1 - np.bincount(keys // size, unigrams[keys % size], size)
        assert listed + 10.0 ** model.tables[0].backoffs * others == pytest.approx(1, 1e-4)
    assert np.isfinite(model.perplexities(Sentences([[], ["new", "a"], *corpus]))).all()


def test_save_and_load(trained, tmp_path):
    trained.save(tmp_path / "model.npz")
    assert NgramModel.from_file(tmp_path / "model.npz").signature == trained.signature
    (tmp_path / "model.npz").write_text("not an archive")
    with pytest.raises(UserError, match="not a saved n-gram model"):
        NgramModel.load(tmp_path / "model.npz")


def test_gzipped_arpa_with_spaces_and_windows_line_ends(tmp_path):
    path = tmp_path / "model.arpa.gz"
    path.write_bytes(gzip.compress(ARPA.read_bytes().replace(b"\t", b" ").replace(b"\n", b"\r\n")))
    assert NgramModel.from_file(path).signature == NgramModel.from_arpa(ARPA).signature


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\\1-grams:\n-1 a\n\\end\\", "lists no </s>"),
        ("hello", r"no \\1-grams"),
        ("\\1-grams:\n-1 a\n", "stops before"),
        ("\\1-grams:\n-1 a\nx b\n\\end\\", "line 3: expected a log probability"),
        ("\\1-grams:\n-1 </s>\n\\2-grams:\n-1 a b\n\\end\\", "line 4: the lower orders lack"),
    ],
)
def test_bad_arpa_files(tmp_path, content, message):
    (tmp_path / "bad.arpa").write_text(content)
    with pytest.raises(UserError, match=message):
        NgramModel.from_arpa(tmp_path / "bad.arpa")


@pytest.mark.parametrize("spelling", ["<UNK>", "[unk]", "<Unk>"])
def test_other_spellings_of_the_unknown_word(tmp_path, spelling):
    text = ARPA.read_text().replace("<unk>", spelling).replace("s>", "S>")
    (tmp_path / "model.arpa").write_text(text)
    assert (
        NgramModel.from_arpa(tmp_path / "model.arpa").signature
        == NgramModel.from_arpa(ARPA).signature
    )


def test_a_model_in_capitals(tmp_path):
    text = ARPA.read_text().upper().replace("-GRAMS", "-grams").replace("\\END", "\\end")
    (tmp_path / "model.arpa").write_text(text)
    model = NgramModel.from_arpa(tmp_path / "model.arpa")
    assert model.signature == NgramModel.from_arpa(ARPA).signature


@pytest.mark.parametrize("unknown", ["", "-99 <unk>\n", "-inf <unk>\n"])
def test_in_a_closed_vocabulary_an_unknown_word_counts_as_the_rarest(tmp_path, unknown):
    (tmp_path / "model.arpa").write_text(f"\\1-grams:\n-99 <s>\n{unknown}-1 </s>\n-3 a\n\\end\\")
    model = NgramModel.from_arpa(tmp_path / "model.arpa")
    assert model.perplexities(Sentences([["a"], ["new"]])) == pytest.approx([100, 100])


def test_an_empty_corpus_is_refused():
    with pytest.raises(UserError, match="no words"):
        NgramModel.train([[]])
