import math
import re

import pytest
import torch

import dialog_latent
from dialog_latent.dataset_readers.dialog_reader import SampleReader
from dialog_latent.errors import UserError


@pytest.fixture(scope="module")
def predictor(cgan_archive):
    return dialog_latent.load(cgan_archive)


def test_the_seed_decides_the_replies(predictor):
    replies = predictor.reply("How are you?", seed=1)
    assert replies == predictor.reply(["How are you?"], seed=1)
    assert replies != predictor.reply("How are you?", seed=2)


def test_a_batch_gives_what_single_requests_give(predictor):
    requests = [
        {"context": "Where is the station?", "references": ["Over there."], "id": 7},
        {"context": ["Hi.", "", "Tea?"], "num_responses": 3, "seed": 5},
        {"context": "Zzyzx 量子 🙂"},
    ]
    outputs = predictor.predict_batch_json(requests)
    assert outputs == [predictor.predict_json(request) for request in requests]
    assert [len(output.pop("responses")) for output in outputs] == [10, 3, 10]
    assert outputs == requests


def test_replies_are_readable_and_within_bounds(predictor):
    for reply in predictor.reply("What would you like?", min_length=4, max_length=7):
        assert 4 <= len(predictor._model.cleaning.tokenize(reply)) <= 7
        assert not re.search(r" [.,?!']|@@", reply) and not reply[0].islower()


def test_without_diversity_every_reply_is_the_same(predictor):
    assert len(set(predictor.reply("Hello.", diversity=0))) == 1
    assert len(set(predictor.reply("Hello."))) > 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"context": "Hi"', "not valid JSON"),
        ('["Hi"]', "expected an object"),
        ('{"query": "Hi"}', '"context" must be'),
        ('{"context": []}', "is empty"),
        ('{"context": ["Hi", " "]}', "is empty"),
        ('{"context": "Hi", "num_responses": 0}', "num_responses must be from 1"),
        ('{"context": "Hi", "seed": "x"}', "seed must be a whole number"),
        ('{"context": "Hi", "diversity": NaN}', "diversity must be from"),
        ('{"context": "Hi", "speakers": ["a", "b"]}', "one speaker for each turn"),
        ('{"context": "Hi", "speaker": 3}', '"speaker" must be a string'),
        ('{"context": "Hi", "labels": ["question"]}', '"labels" must be an object'),
        ('{"context": "Hi", "knowledge": [{"a": []}]}', "strings or numbers"),
        ('{"context": "Hi", "candidates": []}', "from 1 to 1000"),
    ],
)
def test_bad_lines_are_named(predictor, line, cause):
    with pytest.raises(UserError, match=rf"line \d+: .*{cause}"):
        predictor.load_line(line)


def test_a_misspelt_option_is_refused(predictor):
    with pytest.raises(UserError, match="unknown option 'num_replies'"):
        predictor.reply("Hi", num_replies=3)


def test_reply_batch_gives_each_contexts_replies(predictor):
    contexts = ["Tea?", ["Hi.", "How are you?"]]
    alone = [predictor.reply(context, num_responses=2) for context in contexts]
    assert predictor.reply_batch(contexts, num_responses=2) == alone
    with pytest.raises(UserError, match="a list of contexts"):
        predictor.reply_batch("Tea?")


def test_candidates_are_scored_and_ranked(predictor):
    candidates = ["Please station the of tea tea the.", "Yes, please."]
    scores = predictor.score("Tea?", candidates)
    output = predictor.predict_json({"context": "Tea?", "candidates": candidates})
    assert scores[0] < scores[1] < 0 and output["scores"] == scores
    assert output["responses"] == candidates[::-1]


def test_perplexity_is_the_scores_for_each_word(predictor):
    model, instances = predictor._model, list(SampleReader(max_instances=3).read("#test"))
    examples = [predictor._example(instance) for instance in instances]
    model.in_training_run = True
    with torch.no_grad():
        loss = model(examples)["loss"]
    perplexity = model.get_metrics(reset=True)["perplexity"]
    model.finish_training_run()
    total = sum(predictor.score(each.query.text, [each.reply.text])[0] for each in examples)
    words = sum(len(model.cleaning.tokenize(each.reply.text)) + 1 for each in examples)
    assert float(loss) == pytest.approx(-total / 3, rel=0.02)
    assert math.log(perplexity) == pytest.approx(-total / words, rel=0.02)


def test_a_two_stage_model_has_its_vaes_operations(predictor, vae_archive):
    vae, sentences = dialog_latent.load(vae_archive), ["How much is it?", "Yes, please."]
    assert predictor.encode(sentences) == pytest.approx(vae.encode(sentences))
    assert predictor.reconstruct(sentences) == vae.reconstruct(sentences)
    assert predictor.sample(3) == vae.sample(3)
