import re

import pytest

import dialog_latent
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
    ],
)
def test_bad_lines_are_named(predictor, line, cause):
    with pytest.raises(UserError, match=rf"line \d+: .*{cause}"):
        predictor.load_line(line)


def test_a_misspelt_option_is_refused(predictor):
    with pytest.raises(UserError, match="unknown option 'num_replies'"):
        predictor.reply("Hi", num_replies=3)
