import pytest
import torch

from dialog_latent.decoding.strategies import Nucleus, Step
from dialog_latent.errors import UserError

ROWS = 20000


@pytest.mark.parametrize(
    ("strategy", "weights"),
    [
        (Nucleus(0.85), [0, 0.5, 0, 0.3, 0.1]),
        (Nucleus(0.9, temperature=0.5), [0, 0.25, 0, 0.09, 0]),
        (Nucleus(1), [0.06, 0.5, 0.04, 0.3, 0.1]),
    ],
)
def test_nucleus_sampling_keeps_the_smallest_set_that_reaches_top_p(strategy, weights):
    scores = torch.tensor([0.06, 0.5, 0.04, 0.3, 0.1]).log().expand(ROWS, -1)
    noise = torch.randn(ROWS, 1, 4, generator=torch.Generator().manual_seed(0))
    step = Step(0, torch.arange(ROWS), torch.zeros(ROWS, dtype=torch.bool))
    words, _ = strategy.start(noise, 1)(scores, step)
    expected = torch.tensor(weights) / sum(weights)
    torch.testing.assert_close(words.bincount(minlength=5) / ROWS, expected, atol=0.01, rtol=0)


@pytest.mark.parametrize("arguments", [{"top_p": 0}, {"top_p": 90}, {"temperature": 0}])
def test_impossible_settings_are_refused(arguments):
    with pytest.raises(UserError, match=next(iter(arguments))):
        Nucleus(**arguments)
