import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_latent.scoring.coherence import likelihood
from dialog_latent.scoring.coherence.spelling import standardize, words


@pytest.mark.parametrize(
    "text", ["I don't know, Tom.", "i do n't know , tom .", " I don ’ t  KNOW,tom"]
)
def test_case_and_spacing_are_standardized(text):
    assert standardize(text) == "I don't know, tom."


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["i", "I'm", "ok", "3.5", "école", ",", ".", "?"]), max_size=8))
def test_standard_text_keeps_its_words_and_stays_standard(tokens):
    text = " ".join(tokens)
    assert words(standardize(text)) == words(text)
    assert standardize(standardize(text)) == standardize(text) == standardize(text.upper())


def test_likelihoods_are_the_librarys_own(gpt2, monkeypatch):
    monkeypatch.setenv("DIALOG_PRECISION", "float32")
    model = likelihood.Likelihood(str(gpt2), -1)
    plain = transformers.AutoModelForCausalLM.from_pretrained(gpt2)
    reply = "Then let us go out at once."
    [(given_, alone)] = model([("Rain?", "No.")], [reply])

    def expected(script, count):
        prompt = model.title + model._encode(script)
        ids = torch.tensor(prompt + model._encode(f" {reply}")[:count])
        with torch.no_grad():
            scores = plain(ids[None]).logits[0, :-1].log_softmax(1).gather(1, ids[1:, None])
        return scores[len(prompt) - 1 :, 0].numpy()

    assert given_ == pytest.approx(
        expected("B: Rain?\nA: No.\nB:", likelihood.REPLY_TOKENS), abs=1e-3
    )
    assert alone == pytest.approx(expected("A: ...\nB:", likelihood.COMPARED_TOKENS), abs=1e-3)


def test_reuse_is_counted(features):
    context = ["I like red cars.", "Where is the bank?"]
    replies = ["where is the bank", "I like red cars!", "go on go on go", "Next to the station."]
    column = dict(zip(features.names, features([context] * 4, replies).T, strict=True))
    assert column["echo"] == pytest.approx([1, 1, 0, 1 / 49])
    assert column["copied_words"] == pytest.approx([1, 0, 0, 1 / 4])
    assert column["copied_bigrams"] == pytest.approx([1, 1, 0, 0])
    assert column["repetition"] == pytest.approx([0, 0, 1 / 2, 0])


def test_any_text_has_finite_features(features):
    texts = ["", "?", "你好", "🙂", "a\nB: b", "<|endoftext|>", "word " * 3000]
    contexts = [[], *([text] for text in texts[1:-1]), texts * 5]
    assert np.isfinite(features(contexts, texts[::-1])).all()
