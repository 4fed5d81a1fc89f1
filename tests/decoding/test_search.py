from functools import partial
from itertools import pairwise, product
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from dialog_latent.decoding.noise import seeded_noise
from dialog_latent.decoding.search import SearchOptions, search
from dialog_latent.decoding.steering import KeywordSteering
from dialog_latent.decoding.strategies import Beam, Greedy, Nucleus
from dialog_latent.modules.decoders.attention import Attention
from dialog_latent.modules.decoders.lstm import LstmDecoder

# Other ids than whole words have, so that nothing may take those for granted.
END, UNKNOWN = 11, 10
TOKENIZATION = SimpleNamespace(end=END, unknown=UNKNOWN, never_written=(UNKNOWN,))
STRATEGIES = [Greedy(), Nucleus(0.8, temperature=0.7), Beam()]
DRAWS = 8


class Model:
    """A random decoder that attends to ten sources, with eight codes each."""

    def __init__(self):
        torch.manual_seed(0)
        self.decoder = LstmDecoder(TOKENIZATION, 12, 8, 4, 16, word_dropout=0.5, cutoffs=[6])
        attention = Attention(5, 16)
        for module in (self.decoder, attention):
            for parameter in module.eval().requires_grad_(False).parameters():
                parameter.mul_(5)
        self.decoder.softmax.head.bias.zero_()
        self.decoder.softmax.tails[0].bias.zero_()[END - 6] += 6
        self.embedding, self.codes = torch.randn(12, 8), torch.randn(80, 4)
        self.memory = attention(torch.randn(30, 5), [2, 4] * 5, DRAWS)

    def search(self, *bounds, rows_at_once=None, **options):
        noise = partial(seeded_noise, list("abcdefghij"), 0, DRAWS, device=self.codes.device)
        return search(
            lambda rows: self.decoder.start(self.embedding, self.codes[rows], self.memory.of(rows)),
            len(self.codes),
            self.codes.device,
            TOKENIZATION,
            SearchOptions(*bounds, draws=DRAWS, noise=noise, **options),
            rows_at_once,
        )


@pytest.fixture
def model(precision):
    precision("float32")
    return Model()


@pytest.mark.parametrize("strategy", STRATEGIES, ids=str)
def test_search_gives_the_log_probabilities_of_the_training_pass(model, strategy):
    if strategy.shares_code:
        model.codes = model.codes[::DRAWS].repeat_interleave(DRAWS, 0)
    steering = KeywordSteering(
        torch.full((80, 1), 3), torch.full((80, 1), 2.0), torch.tensor([2]), 2
    )
    found, totals = model.search(2, 12, strategy=strategy, steering=steering, scored=True)
    assert found == model.search(2, 12, strategy=strategy, steering=steering).sentences
    sentences = [np.array([*sentence, END]) for sentence in found]
    plain = model.decoder.log_likelihood(model.embedding, model.codes, sentences, model.memory)
    finished = [len(sentence) < 12 for sentence in found]
    assert sum(finished) > 20
    torch.testing.assert_close(totals[finished], plain[finished], atol=1e-3, rtol=0)


@pytest.mark.parametrize("strategy", STRATEGIES, ids=str)
def test_neither_slices_nor_a_gpus_rarer_checks_change_anything(model, monkeypatch, strategy):
    run = partial(model.search, 1, 15, strategy=strategy, scored=True)
    usual = run()
    assert len({len(sentence) for sentence in usual.sentences}) > 2
    others = [run(rows_at_once=20), run(rows_at_once=3)]
    monkeypatch.setattr("dialog_latent.decoding.search._CPU_PACE", (1000, 8))
    for other in [*others, run()]:
        assert other.sentences == usual.sentences
        torch.testing.assert_close(
            other.log_probabilities, usual.log_probabilities, atol=1e-3, rtol=0
        )


def test_a_gpu_stops_at_its_first_check_after_the_last_sentence_ends(model, monkeypatch):
    monkeypatch.setattr("dialog_latent.decoding.search._CPU_PACE", (1000, 8))
    model.decoder.softmax.head.bias[6] = model.decoder.softmax.tails[0].bias[END - 6] = 100
    steps = []
    model.decoder.lstm.recurrent.register_forward_hook(lambda *_: steps.append(1))
    assert set(map(len, model.search(3, 30).sentences)) == {3} and len(steps) == 8


@pytest.mark.parametrize("strategy", STRATEGIES, ids=str)
def test_lengths_are_bounded_and_the_unknown_word_is_never_written(model, strategy):
    model.decoder.softmax.tails[0].bias[UNKNOWN - 6] += 6
    sentences = model.search(3, 6, strategy=strategy).sentences
    assert (min(map(len, sentences)), max(map(len, sentences))) == (3, 6)
    assert not any(UNKNOWN in sentence for sentence in sentences)


def test_a_wide_beam_finds_the_likeliest_sentences(model):
    model.codes = model.codes[::DRAWS].repeat_interleave(DRAWS, 0)
    found = model.search(2, 2, strategy=Beam()).sentences
    sentences = [np.array([*pair, END]) for pair in product(range(10), repeat=2)]
    for row in (0, 72):
        memory = model.memory.of(slice(row, row + DRAWS))._replace(draws=100)
        codes = model.codes[row].expand(100, -1)
        tokens = model.decoder.log_probabilities(model.embedding, codes, sentences, memory)
        best = tokens.view(100, 3)[:, :2].sum(1).topk(DRAWS).indices
        assert found[row : row + DRAWS] == [sentences[each][:2].tolist() for each in best]


def test_steering_uses_each_keyword_and_repeats_no_word_pair(model):
    keywords = torch.arange(80)[:, None] % 10
    steering = KeywordSteering(keywords, torch.full((80, 1), 99.0), torch.tensor([2]), 8)
    sentences = model.search(8, 20, steering=steering, rows_at_once=16).sentences
    assert [sentence[:1] for sentence in sentences] == keywords.tolist()
    assert all(len(set(pairwise(sentence))) == len(sentence) - 1 for sentence in sentences)


def test_a_minimum_length_is_not_filled_with_punctuation(model):
    stops = torch.tensor([2, 3, 4])
    model.decoder.softmax.head.bias[stops] += 50
    steering = KeywordSteering(torch.full((80, 1), 9), torch.zeros(80, 1), stops, 6)
    for sentence in model.search(6, 6, steering=steering).sentences:
        assert [word in stops for word in sentence] == [True, False] * 3


def test_word_dropout_replaces_whole_tokens_in_training_only(model):
    sentences = [np.array([5, 3, 7, END])] * 80
    for training in (True, False):
        embedding = model.embedding.detach().requires_grad_()
        model.decoder.train(training)(embedding, model.codes, sentences).backward()
        assert bool(embedding.grad[UNKNOWN].any()) == training


def test_each_tokens_log_probability_has_its_own_gradient(model):
    sentences = [np.array([5, END]), np.array([3, 7, 8, END])]
    embedding, codes = model.embedding.requires_grad_(), model.codes[:2].requires_grad_()
    tokens = model.decoder.log_probabilities(embedding, codes, sentences)
    by_word, by_code = torch.autograd.grad(tokens[3], [embedding, codes])
    assert by_word.any(1).nonzero()[:, 0].tolist() == [3, END]
    assert by_code.any(1).tolist() == [False, True]
    torch.testing.assert_close(-tokens.sum(), model.decoder(embedding, codes, sentences))
