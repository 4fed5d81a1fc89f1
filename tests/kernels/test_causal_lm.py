import copy

import pytest
import torch
import transformers

from dialog_latent.errors import UserError
from dialog_latent.kernels import int8
from dialog_latent.kernels.causal_lm import FAMILIES, CausalLm

SIZES = {"vocab_size": 50, "hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
SIZES |= {"intermediate_size": 96, "num_key_value_heads": 2, "head_dim": 16, "pad_token_id": 0}
CONTEXTS = [[1, 2, 3, 4, 5], [6, 7]]
REPLIES = [[[8, 9, 10], [11], [12, 13]], [[14, 15, 16, 17]]]


def network(family):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, initializer_range=0.1, **SIZES)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def one_by_one(library):
    parts = []
    for context, own in zip(CONTEXTS, REPLIES, strict=True):
        for reply in own:
            logits = library(torch.tensor([context + reply])).logits[0, len(context) - 1 : -1]
            parts.append(logits.log_softmax(1)[range(len(reply)), reply])
    return torch.cat(parts).detach()


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("name", "tolerance"), [("float32", 1e-4), ("auto", 0.15)])
def test_shared_contexts_give_the_librarys_probabilities(family, name, tolerance, precision):
    precision(name)
    expected = one_by_one(network(family))
    found = CausalLm(network(family)).log_probabilities(CONTEXTS, REPLIES)
    torch.testing.assert_close(found, expected, atol=tolerance, rtol=0)


def test_a_family_whose_attention_cannot_be_replaced_is_refused():
    with pytest.raises(UserError, match="type 'opt' cannot be used"):
        CausalLm(network("opt"))


@torch.no_grad()
def test_steps_follow_their_own_pasts_as_rows_end_or_take_over(precision):
    precision("float32")
    model = CausalLm(network("llama"))
    cache, _ = model.remember(CONTEXTS, room=4)
    attention, pasts = cache.step(cache.pasts([2, 1]), most=2)
    model(torch.tensor([8, 9, 10]), attention)
    attention, _ = cache.step(pasts.select(torch.tensor([1, 1, 2])), most=2)
    states = model(torch.tensor([20, 21, 22]), attention)
    wholes = [[*CONTEXTS[0], 9, 20], [*CONTEXTS[0], 9, 21], [*CONTEXTS[1], 10, 22]]
    torch.testing.assert_close(states, torch.stack([model.read([each])[-1] for each in wholes]))


def test_only_the_upper_adapters_learn_and_int8_keeps_their_gradients(precision):
    gradients, start = [], CausalLm(network("llama"), rank=4, frozen_share=0.5)
    for name in ("float32", "auto"):
        precision(name)
        model = copy.deepcopy(start)
        model.score(model.read(CONTEXTS), torch.arange(7)).sum().backward()
        learning = {key: each for key, each in model.named_parameters() if each.requires_grad}
        assert all("layers.1." in key and key.endswith(("up", "down")) for key in learning)
        gradients.append(torch.cat([each.grad.flatten() for each in learning.values()]))
    assert torch.cosine_similarity(*gradients, dim=0) > 0.99


@pytest.mark.skipif(not int8.is_available(torch.device("cpu")), reason="needs an x86 CPU")
def test_int8_survives_an_outlying_feature_and_ignores_the_rest_of_the_batch():
    torch.manual_seed(0)
    inputs, weight = torch.randn(9, 256), torch.randn(40, 256)
    inputs[:, 3] *= 100
    weight[:, 3] /= 100
    matrix, exact = int8.Int8Matrix(weight), inputs @ weight.t()
    found = matrix(int8.Rows.of(inputs))
    assert (found - exact).norm() < 0.12 * exact.norm()
    torch.testing.assert_close(matrix(int8.Rows.of(inputs[:1])), found[:1])
