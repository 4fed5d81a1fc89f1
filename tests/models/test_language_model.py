import json
import shutil
from dataclasses import replace

import pytest
import torch
import transformers

import dialog_latent
from dialog_latent.dataset_readers.fields import Example, Passage
from dialog_latent.decoding.lm_ranking import MutualInformationRanker
from dialog_latent.decoding.search import Decoded, SearchOptions
from dialog_latent.errors import UserError
from dialog_latent.modules.latents.tilt import tilted

QUICK = {"trainer.num_epochs": 3, "data_loader.batch_size": 4, "trainer.optimizer.lr": 0.01}
SHORT = {"model.replies.max_length": 8, "data_loader.batch_size": 16}


@pytest.fixture(scope="module")
def stage_one(train, few_dialogs):
    return train("pretrained/vae", QUICK, data=few_dialogs)


@pytest.fixture
def model(untrained, stage_one, few_dialogs, precision):
    precision("float32")
    trainer = untrained("pretrained/cgan", SHORT, data=few_dialogs, vae=stage_one)
    trainer.model.examples = trainer.data_loader.fields[:12]
    with torch.no_grad():
        yield trainer.model.eval()


def example(model, *turns, own=None):
    *context, reply = map(model.utterance, turns)
    own = own or [(len(context) - number) % 2 == 0 for number in range(len(context))]
    return Example(context, own, [reply])


def test_the_likelihood_is_the_librarys_of_the_script(untrained, llama, few_dialogs, precision):
    precision("float32")
    model = untrained("baselines/fine_tuned", data=few_dialogs).model.eval()
    found = model.log_likelihood(
        [example(model, "Hello.", "Tea?", "Coffee?", "No.", own=[1, 0, 0])]
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(llama)
    before, reply = map(
        tokenizer.encode,
        ("<s>A conversation between two people:\nA: Hello.\nB: Tea?\nB: Coffee?\nA:", " No.\n"),
    )
    library = transformers.AutoModelForCausalLM.from_pretrained(llama)
    logits = library(torch.tensor([before + reply])).logits[0, len(before) - 1 : -1]
    torch.testing.assert_close(found[0], logits.log_softmax(1)[range(len(reply)), reply].sum())


@pytest.mark.parametrize(("speakers", "threads"), [("ABABAB", 1), ("AABBAB", 1), ("ABCABC", 5)])
@pytest.mark.parametrize("step", [1, 2, 3])
def test_a_dialog_is_read_once_and_each_reply_as_if_alone(model, speakers, threads, step):
    turns = [model.utterance(f"Line {number}.") for number in range(6)]
    examples = list(map(Example.with_reply, Passage(turns, speakers).contexts(), turns))[1::step]
    lm = model.vae.decoder
    assert len(lm.script.threads(examples, reach_back=False)) <= threads
    alone = torch.cat([lm.read([each]).states for each in examples])
    torch.testing.assert_close(lm.read(examples).states, alone, atol=1e-4, rtol=0)


def test_only_training_reaches_back_past_a_context(model):
    first, second = model.examples[:2]
    cut = Example(second.context[-1:], second.own_turns[-1:], second.references)
    counts = [len(model.vae.decoder.script.threads([first, cut], back)) for back in (False, True)]
    assert counts == [2, 1]


def test_any_code_gives_a_distribution_and_a_code_of_zeros_the_language_models(model):
    vae = model.vae
    reading, _, choices = vae.read(model.examples[:2])
    plain = vae.decoder.model.logits(reading.states).log_softmax(1)
    codes = torch.randn(len(plain), vae.latent_dim)
    moved = tilted(plain, choices, codes, -torch.inf)
    torch.testing.assert_close(moved.exp().sum(1), torch.ones(len(plain)))
    assert (moved.argmax(1) != plain.argmax(1)).any()
    gains = (moved - plain).gather(1, reading.tokens[:, None])
    torch.testing.assert_close(choices.gains(codes[:, None], reading.tokens), gains)
    torch.testing.assert_close(tilted(plain, choices, 0 * codes, -torch.inf), plain)
    assert torch.equal(tilted(plain, choices, codes, 0.0).argmax(1), plain.argmax(1))


def test_a_replys_own_code_makes_it_likelier(model):
    replies, codes = [each.reply for each in model.examples], model.reference_codes(model.examples)
    own, none = (
        model.vae.log_probabilities(z, replies, model.examples) for z in (codes, 0 * codes)
    )
    assert own.sum() > none.sum() + len(replies)


def test_writing_agrees_with_reading(model):
    codes, contexts = torch.randn(6, model.vae.latent_dim), model.examples[2:4]
    written = model.vae.decode(codes, SearchOptions(5, 5, draws=3, scored=True), contexts)
    replies = [model.utterance("") for _ in codes]
    for reply, sentence in zip(replies, written.sentences, strict=True):
        reply.ids = torch.tensor(sentence).numpy()
    read = model.vae.log_probabilities(0 * codes, replies, [contexts[row // 3] for row in range(6)])
    torch.testing.assert_close(written.log_probabilities, read.view(6, 5).sum(1), atol=1e-3, rtol=0)


def test_replies_do_not_depend_on_their_batch(model):
    options = replace(model.options, num_responses=30)  # More than share one copy of a context.
    together = model.reply(model.examples[:3], options)
    assert together == [model.reply([each], options)[0] for each in model.examples[:3]]
    assert len(set(together[0])) > 10


def test_ranking_puts_echoes_then_repeats_then_cut_replies_last(model):
    asked = example(model, "Where is the station?", "Over there.", "Thanks.", "Bye.")
    texts = ["It is a very long way to go on foot " * 3, "Where is the station?", "Fine.", "Fine."]
    sentences = [model.tokenization.encode(text) for text in [*texts, "Have a good day."]]
    ranker = MutualInformationRanker()
    order = ranker.pick(
        model.vae.decoder, [asked], Decoded(sentences, torch.full((5,), -9.0)), 5, len(sentences[0])
    )
    assert sorted(order[:2]) == [2, 4]
    assert order[2:] == [3, 1, 0]


def test_a_turn_that_is_not_learned_gets_no_loss(model):
    turns = list(map(model.utterance, ["My card is lost.", "Let me look."]))
    lines = model.vae([Passage(turns, [False, True], [False, True])])["lines"]
    assert [line["sentence"] for line in lines] == ["Let me look."]


def test_it_learns_and_its_base_stays_as_published(stage_one, llama):
    first, last = (
        json.loads((stage_one.parent / f"metrics_epoch_{epoch}.json").read_text())
        for epoch in (0, 2)
    )
    assert last["validation_lm_nll"] < first["validation_lm_nll"]
    ours = dialog_latent.load(stage_one)._model.decoder.model.network.state_dict()
    published = transformers.AutoModelForCausalLM.from_pretrained(llama).state_dict()
    assert all(torch.equal(ours[name].float(), weight) for name, weight in published.items())
    assert ours["lm_head.weight"].dtype == torch.bfloat16


def test_fit_leaves_an_archive_that_stands_alone_and_can_be_tuned(llama, few_dialogs, tmp_path):
    base = shutil.copytree(llama, tmp_path / "base")
    overrides = {"stage2.model.replies.max_length": 6, "stage2.model.metrics": {"names": ["asl"]}}
    options = {"epochs": 1, "overrides": overrides}
    first = dialog_latent.fit(few_dialogs, tmp_path / "first", base=base, **options)
    shutil.rmtree(base)
    archive = shutil.move(tmp_path / "first" / "model.tar.gz", tmp_path / "moved.tar.gz")
    shutil.rmtree(tmp_path / "first")
    assert dialog_latent.load(archive).reply("Hello.") == first.reply("Hello.")

    second = dialog_latent.fit(few_dialogs, tmp_path / "second", from_archive=archive, **options)
    assert len(second.reply("Hello.")) == 10
    words = (each._model.vae.decoder.model.output_vectors for each in (first, second))
    assert torch.equal(*words)
    assert second.decode(second.encode(["How much is it?"]))[0]


def test_a_model_with_another_tokenizer_is_refused(untrained, gpt2, few_dialogs):
    with pytest.raises(UserError, match="does not use the tokenizer"):
        untrained("pretrained/vae", {"model.pretrained_file": str(gpt2)}, data=few_dialogs)


def test_english_needs_the_pretrained_model_and_says_how_to_do_without(few_dialogs, tmp_path):
    with pytest.raises(UserError, match=r"SmolLM2.*--configs vae cgan"):
        dialog_latent.fit(few_dialogs, tmp_path / "run")
    assert not (tmp_path / "run").exists()
