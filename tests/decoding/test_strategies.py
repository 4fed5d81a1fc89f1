from itertools import product

import numpy as np
import torch

from dialog_latent.decoding.search import search
from dialog_latent.decoding.strategies import BeamChoice, NucleusChoice
from dialog_latent.modules.decoders.attention import Attention
from dialog_latent.modules.decoders.lstm import Decoder


def test_nucleus_sampling_keeps_the_smallest_set_that_reaches_top_p():
    scores = torch.tensor([0.06, 0.5, 0.04, 0.3, 0.1]).log().expand(20000, -1)
    uniforms = torch.rand(20000, 4, generator=torch.Generator().manual_seed(0))
    words, _ = NucleusChoice(0.85, uniforms).choose(scores, torch.arange(20000), 0)
    expected = torch.tensor([0, 0.5, 0, 0.3, 0.1]) / 0.9
    torch.testing.assert_close(words.bincount(minlength=5) / 20000, expected, atol=0.01, rtol=0)


@torch.no_grad()
def test_a_wide_beam_finds_the_likeliest_sentences(precision):
    precision("float32")
    torch.manual_seed(0)
    decoder, embedding, codes = Decoder(5, 8, 4, 16).eval(), torch.randn(5, 8), torch.randn(2, 4)
    beams = BeamChoice(2, 9, codes.device)
    found = search(decoder, embedding, codes.repeat_interleave(9, 0), 3, 3, choice=beams)

    sentences = [list(each) for each in product([2, 3, 4], repeat=3)]
    for row, code in enumerate(codes):
        state, last, totals = decoder.start(code.expand(27, -1)), torch.zeros(27).long(), 0
        for tokens in torch.tensor(sentences).t():
            state, last = decoder.step(embedding, last, state), tokens
            totals += decoder.softmax.log_probabilities(state.hidden)[range(27), tokens]
        assert found[9 * row : 9 * row + 9] == [sentences[i] for i in np.argsort(-totals)[:9]]


def test_each_row_attends_to_its_own_source_only():
    torch.manual_seed(0)
    attention, states, hidden = Attention(6, 4), torch.randn(9, 6), torch.randn(5, 4)
    lengths, sources = [2, 4, 3], torch.tensor([2, 0, 2, 2, 0])
    together = attention(*attention.remember(states, lengths), sources, hidden)
    for row, source in enumerate(sources):
        memory = attention.project(states.split(lengths)[source])
        attended = (memory @ hidden[row]).softmax(0) @ memory
        plain = attention.combine(torch.cat([hidden[row], attended])[None]).tanh()
        torch.testing.assert_close(together[row], plain[0])
