import pytest

import dialog_latent
from dialog_latent.errors import UserError


@pytest.fixture(scope="module")
def predictor(vae_archive):
    return dialog_latent.load(vae_archive)


def test_interpolation_runs_between_the_two_reconstructions(predictor):
    ends = ["How are you today?", "Yes, please."]
    path = predictor.interpolate(*ends, steps=5)
    assert len(path) == 5 and path[0] != path[-1]
    assert [path[0], path[-1]] == [predictor.reconstruct(end) for end in ends]


def test_samples_follow_the_seed(predictor):
    assert predictor.sample(8, seed=1) == predictor.sample(8, seed=1) != predictor.sample(8, seed=2)


@pytest.mark.parametrize(
    "request_", [{}, {"context": "Hi"}, {"reconstruct": ""}, {"interpolate": ["a"]}, {"sample": -1}]
)
def test_bad_requests_are_refused(predictor, request_):
    with pytest.raises(UserError):
        predictor.predict_json(request_)


def test_codes_decode_to_the_reconstructions(predictor):
    sentences = ["How are you today?", "Yes, please.", "No."]
    codes = predictor.encode(sentences)
    assert codes.shape == (3, predictor._vae.latent_dim)
    alone = [predictor.reconstruct(sentence) for sentence in sentences]
    assert predictor.decode(codes) == predictor.reconstruct(sentences) == alone
    for bad in (codes[:, 1:], codes * float("nan"), "text"):
        with pytest.raises(UserError, match="finite numbers"):
            predictor.decode(bad)
