from itertools import pairwise

import numpy as np
import pytest
import torch

from dialog_latent.decoding.search import search
from dialog_latent.decoding.steering import KeywordSteering
from dialog_latent.kernels.packing import BOUNDARY, UNKNOWN
from dialog_latent.modules.decoders.lstm import Decoder


@pytest.fixture
def parts(precision):
    precision("float32")
    torch.manual_seed(0)
    decoder = Decoder(12, 8, 4, 16, word_dropout=0.5).eval().requires_grad_(False)
    for parameter in decoder.parameters():
        parameter.mul_(5)
    decoder.softmax.head.bias[BOUNDARY] += 2.5
    return decoder, torch.randn(12, 8), torch.randn(80, 4)


def test_stepping_agrees_with_the_training_pass(parts):
    decoder, embedding, codes = parts
    sentence = np.array([5, 3, 7, BOUNDARY])
    state, last, total = decoder.start(codes), BOUNDARY, 0
    for token in sentence:
        state = decoder.step(embedding, torch.full((80,), last), state)
        total, last = total - decoder.softmax.log_probabilities(state.hidden)[:, token], token
    torch.testing.assert_close(
        decoder(embedding, codes, [sentence] * 80)[1], total, atol=1e-4, rtol=0
    )


def test_dropping_finished_rows_changes_nothing(parts):
    decoder, embedding, codes = parts
    together = search(decoder, embedding, codes, 1, 15)
    assert len({len(sentence) for sentence in together}) > 3
    assert together == [search(decoder, embedding, code[None], 1, 15)[0] for code in codes]


def test_a_gpus_rarer_checks_give_the_same_sentences_and_stop_as_soon(parts, monkeypatch):
    decoder, embedding, codes = parts
    usual = search(decoder, embedding, codes, 1, 15)
    short = [row for row, sentence in enumerate(usual) if len(sentence) < 8]
    monkeypatch.setattr("dialog_latent.decoding.search._CPU_PACE", (1000, 8))
    steps = []
    decoder.lstm.recurrent.register_forward_hook(lambda *_: steps.append(1))
    assert search(decoder, embedding, codes[short], 1, 15) == [usual[row] for row in short]
    assert len(steps) == 8


def test_lengths_are_bounded_and_the_unknown_word_is_never_written(parts):
    decoder, embedding, codes = parts
    decoder.softmax.head.bias[UNKNOWN] = 100
    sentences = search(decoder, embedding, codes, 3, 6)
    assert (min(map(len, sentences)), max(map(len, sentences))) == (3, 6)
    assert not any(UNKNOWN in sentence for sentence in sentences)


def test_steering_uses_each_keyword_and_repeats_no_word_pair(parts):
    steering = KeywordSteering(
        torch.full((80, 1), 9), torch.full((80, 1), 99.0), torch.tensor([2]), 8
    )
    for sentence in search(*parts, 8, 20, steering):
        assert sentence[0] == 9
        assert len(set(pairwise(sentence))) == len(sentence) - 1


def test_a_minimum_length_is_not_filled_with_punctuation(parts):
    stops = torch.tensor([2, 3, 4])
    parts[0].softmax.head.bias[stops] += 50
    steering = KeywordSteering(torch.full((80, 1), 9), torch.zeros(80, 1), stops, 6)
    for sentence in search(*parts, 6, 6, steering):
        assert [word in stops for word in sentence] == [True, False] * 3


def test_word_dropout_replaces_whole_tokens_in_training_only(parts):
    decoder, embedding, codes = parts
    sentences = [np.array([5, 3, 7, BOUNDARY])] * 80
    for training in (True, False):
        embedding = embedding.detach().requires_grad_()
        decoder.train(training)(embedding, codes, sentences)[0].backward()
        assert bool(embedding.grad[UNKNOWN].any()) == training
