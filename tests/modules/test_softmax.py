import pytest
import torch

from dialog_latent.modules.decoders.softmax import Softmax

CUTOFFS = [(), (10, 40), (10, 5000)]


@pytest.mark.parametrize("cutoffs", CUTOFFS)
@pytest.mark.parametrize(("mode", "tolerance"), [("float32", 1e-4), ("auto", 0.03)])
def test_chunked_loss_equals_the_plain_one(precision, cutoffs, mode, tolerance):
    precision(mode)
    torch.manual_seed(0)
    softmax = Softmax(32, 100, cutoffs)
    hidden, targets = torch.randn(2500, 32, requires_grad=True), torch.randint(100, (2500,))

    total = softmax(hidden, targets)
    log_probabilities = softmax.log_probabilities(hidden)
    plain = torch.nn.functional.nll_loss(log_probabilities, targets, reduction="none")

    torch.testing.assert_close(log_probabilities.exp().sum(1), torch.ones(2500))
    for with_gradients in (True, False):
        with torch.set_grad_enabled(with_gradients):
            found = softmax.log_probabilities_of(hidden, targets)
        torch.testing.assert_close(-found, plain, atol=tolerance, rtol=tolerance)
    leaves = [hidden, *softmax.parameters()]
    gradients = [torch.autograd.grad(each / 7, leaves) for each in (total, plain.sum())]
    for ours, theirs in zip(*gradients, strict=True):
        assert (ours - theirs).norm() < tolerance * theirs.norm()


@pytest.mark.parametrize("cutoffs", CUTOFFS)
@torch.no_grad()
def test_skipping_clusters_never_changes_the_best_word(cutoffs):
    torch.manual_seed(0)
    softmax = Softmax(32, 100, cutoffs).eval()
    for parameter in softmax.parameters():
        parameter.normal_(std=0.6)
    hidden = torch.randn(700, 32).tanh()
    words, shifts = torch.rand(700, 100).argsort(1)[:, :5], 4 * torch.randn(700, 5)

    plain = softmax.log_probabilities(hidden).scatter_add(1, words, shifts).argmax(1)

    assert (plain >= 40).any() and (plain < 10).any()
    best, log_probabilities = softmax.best(hidden, words, shifts, scored=True)
    assert torch.equal(best, plain)
    expected = softmax.log_probabilities(hidden)[range(700), plain]
    torch.testing.assert_close(log_probabilities, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("cutoffs", CUTOFFS)
def test_a_zipf_start_is_the_same_distribution_with_any_clusters(cutoffs):
    softmax = Softmax(32, 100, cutoffs)
    zipf = 1 / torch.arange(2, 102)
    found = softmax.log_probabilities(torch.zeros(1, 32))[0].exp()
    torch.testing.assert_close(found, zipf / zipf.sum())
