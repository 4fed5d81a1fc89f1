import torch

from dialog_latent.modules.decoders.attention import Attention


def test_each_row_attends_to_its_own_source_only():
    torch.manual_seed(0)
    attention, states, hidden = Attention(6, 4), torch.randn(9, 6), torch.randn(5, 4)
    lengths, sources = [2, 4, 3], torch.tensor([2, 0, 2, 2, 0])
    together = attention(states, lengths, draws=1).read(hidden, sources, steps=3)
    for row, source in enumerate(sources):
        memory = attention.project(states.split(lengths)[source])
        attended = (memory @ hidden[row]).softmax(0) @ memory
        plain = attention.combine(torch.cat([hidden[row], attended])[None]).tanh()
        torch.testing.assert_close(together[row], plain[0])
