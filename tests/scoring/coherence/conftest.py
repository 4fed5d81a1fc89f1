import pytest

from dialog_latent.scoring.coherence.features import Features
from dialog_latent.scoring.coherence.judge import load_judge


@pytest.fixture(scope="session")
def features(gpt2):
    """The tiny GPT-2 serves as the encoder too."""
    return Features(str(gpt2), str(gpt2), cuda_device=-1)


@pytest.fixture
def judge(features):
    """The default weights on the tiny model."""
    judge = load_judge()
    judge.features = features
    return judge
