import json
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

import dialog_latent
from dialog_latent.dataset_readers.fields import PASSAGE_TOKENS, Passage
from dialog_latent.decoding.search import SearchOptions
from dialog_latent.errors import UserError
from dialog_latent.modules.decoders.continuation import Continuation
from dialog_latent.modules.decoders.dialog_decoder import DialogDecoder, Turns
from dialog_latent.modules.decoders.gpt2 import calibrate, load_gpt2

SENTENCES = [np.array(each) for each in ([2, 3, 4, 0], [5, 0], [4, 4, 2, 5, 3, 0], [3, 2, 0])]
TURNS = Turns(SENTENCES, [True, False, True, True], [3, 1])


@pytest.fixture
def decoder(gpt2, precision):
    """Its words 2 to 5 are each a single piece."""
    precision("float32")
    torch.manual_seed(0)
    built = DialogDecoder(6, 4, dim=32, heads=2, layers=3, frozen_layers=1)
    load_gpt2(built, str(gpt2), [Counter(mark) for mark in "..?!,;"])
    return built.eval().requires_grad_(False)


def test_the_layers_compute_what_gpt2_does(decoder, gpt2):
    for layer in decoder.transformer.conditions:
        layer.weight.zero_()
    ours = decoder.states(torch.zeros(4, 4), TURNS)
    tokenizer = transformers.AutoTokenizer.from_pretrained(gpt2)
    model = transformers.GPT2Model.from_pretrained(gpt2).requires_grad_(False)
    theirs = [
        model(torch.tensor([tokenizer.encode(text)])).last_hidden_state[0]
        for text in ("\n?!,\n;\n,,?;!", "\n!?")
    ]
    torch.testing.assert_close(ours, torch.cat(theirs), atol=2e-3, rtol=0)


def test_calibration_changes_only_how_likely_each_word_is_overall(decoder):
    def scores():
        states = decoder.states(torch.zeros(4, 4), TURNS)
        return states, decoder.softmax.log_probabilities(states)

    before = scores()[1]
    calibrate(decoder, TURNS, np.array([900, 0, 25, 25, 25, 25]))
    states, after = scores()
    change = after - before
    torch.testing.assert_close((change - change[:, :1]).std(0), torch.zeros(6), atol=1e-3, rtol=0)
    torch.testing.assert_close(states.std(0), torch.ones(32), atol=1e-3, rtol=0)
    assert after.exp().mean(0)[0] > 0.6


def test_stepping_agrees_with_the_training_pass_as_rows_end(decoder):
    codes = torch.randn(4, 4)
    contexts = Turns(SENTENCES[:2], [True, False], [2, 0])
    state = Continuation(decoder, contexts, codes[:2], codes[[0, 2, 3]], [2, 1], max_length=6)
    expected, rows = decoder.states(codes, TURNS), torch.arange(3)
    steps = [([0, 0, 0], [0, 1, 2]), ([5, 4, 3], [0, 1, 2]), ([4, 2], [1, 2]), ([2], [0])]
    for step, (tokens, kept) in enumerate(steps):
        rows = rows[kept]
        state.select(torch.tensor(kept))
        hidden = state.step(torch.tensor(tokens))
        for row, start in ((1, 6), (2, 12)):
            if row in rows:
                found = hidden[rows == row][0]
                torch.testing.assert_close(found, expected[start + step], atol=1e-4, rtol=0)


def test_a_model_of_other_sizes_is_refused(untrained, tmp_path):
    sizes = {"dim": 32, "heads": 4, "layers": 3, "frozen_layers": 1}
    with pytest.raises(UserError, match="'heads': 2"):
        untrained("gpt2/vae", {"model.decoder": sizes})
    with pytest.raises(UserError, match="cannot load"):
        untrained("gpt2/vae", {"model.pretrained_file": str(tmp_path)})


def test_passages_hold_each_turn_once_and_know_the_turn_before(untrained, tmp_path):
    turns = [f"Turn {number}." + " word" * 100 for number in range(5)]
    data = tmp_path / "long.txt"
    data.write_text("\n\n".join("\n".join([*turns, f"Bye {n}."]) for n in range(20)))
    passages = untrained("gpt2/vae", data=data).data_loader.fields
    assert [turn.text for each in passages[:3] for turn in each.turns][:5] == turns
    assert all(len(each) + len(each.turns) <= PASSAGE_TOKENS for each in passages)
    assert [each.query.text for each in passages[1].contexts()] == turns[1:3]
    contexts = Passage(passages[0].turns * 2, ["Ann", "Bob", "Ann", "Cy"]).contexts()
    assert [each.own_turns for each in contexts] == [[], [False], [True, False], [False] * 3]


def test_only_learned_turns_get_a_loss(decoder):
    codes, some = torch.randn(4, 4), np.array([True, False, True, False])
    first, second, whole = (decoder(codes, TURNS, each) for each in (some, ~some, [True] * 4))
    assert 0 < first < whole
    torch.testing.assert_close(first + second, whole)


def test_it_learns_and_then_needs_no_pretrained_model(train, gpt2, tmp_path):
    source = shutil.copytree(gpt2, tmp_path / "gpt2")
    archive = train(
        "gpt2/vae", {"model.pretrained_file": str(source), "trainer.optimizer.lr": 0.01}
    )
    shutil.rmtree(source)
    first, last = (
        json.loads((archive.parent / f"metrics_epoch_{epoch}.json").read_text()) for epoch in (0, 1)
    )
    assert last["validation_nll"] < first["validation_nll"]
    predictor = dialog_latent.load(archive)
    assert all(predictor.interpolate("Hello.", "See you tomorrow.") + predictor.sample(40))


def test_replies_follow_their_own_context_in_a_batch_of_any_size(
    untrained, gpt2_archive, precision
):
    precision("float32")
    trainer = untrained("gpt2/cgan", vae=gpt2_archive)
    model, examples = trainer.model.eval(), trainer.data_loader.fields[:12]
    options = replace(model.options, num_responses=13, max_length=6)  # Several groups each.
    together = model.reply(examples, options)
    assert together == [model.reply([example], options)[0] for example in examples]

    codes = torch.randn(30, model.vae.latent_dim)
    first, second = (
        model.vae.decode(codes, SearchOptions(4, 8, draws=30), [each]) for each in examples[:2]
    )
    assert first != second
