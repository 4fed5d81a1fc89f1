"""Tiny models, trained once on the bundled sample and shared by all tests."""

import os
import tempfile
from pathlib import Path

import pytest
import torch

# No test may download a model, or depend on one that happens to be cached.
_EMPTY_CACHE = tempfile.TemporaryDirectory()
os.environ.update(HF_HUB_OFFLINE="1", HF_HOME=_EMPTY_CACHE.name)
for name in ("DIALOG_CORPUS", "DIALOG_DATA", "DIALOG_VAE", "DIALOG_SIZE"):
    os.environ.pop(name, None)

WITHOUT_DOWNLOADS = {
    "names": ["paper_bleu", "bleu", "diversity", "ppl", "keyword_relevance", "echo"]
}


@pytest.fixture(scope="session")
def gpt2(tmp_path_factory):
    """The folder of a tiny GPT-2 with random weights, whose word pieces are bytes."""
    import tokenizers
    import transformers

    folder = tmp_path_factory.mktemp("gpt2")
    pieces = tokenizers.ByteLevelBPETokenizer()
    pieces.train_from_iterator(["a"], special_tokens=["<|endoftext|>"], show_progress=False)
    pieces.save_model(str(folder))
    torch.manual_seed(0)
    sizes = {"n_embd": 32, "n_head": 2, "n_layer": 3, "initializer_range": 0.2}
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(pieces.get_vocab_size(), **sizes))
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def config(gpt2):
    """Reads a packaged config at its smallest size. Keywords are DIALOG_* variables."""
    from allennlp.common import Params

    import dialog_latent.plugin  # noqa: F401
    from dialog_latent.settings import find_config

    def read(name, overrides=None, **variables):
        variables = {f"DIALOG_{key.upper()}": str(value) for key, value in variables.items()}
        overrides = {"trainer.num_epochs": 2, "data_loader.batch_size": 64, **(overrides or {})}
        if name.endswith(("retrieval", "retrieval.jsonnet")):
            overrides = {key: value for key, value in overrides.items() if "trainer" not in key}
        if name == "pretrained/vae":
            sizes = {"dim": 32, "heads": 2, "layers": 3, "frozen_layers": 1}
            tiny = {"model.pretrained_file": str(gpt2), "model.decoder": sizes}
            overrides = {**tiny, **overrides, "data_loader.batch_size": 8}
        params = Params.from_file(
            find_config(name), overrides, {"DIALOG_SIZE": "tiny", **variables}
        )
        if params["dataset_reader"]["unit"] == "pairs":
            params["model"].params.setdefault("metrics", WITHOUT_DOWNLOADS)
        return params

    return read


@pytest.fixture(scope="session")
def train(config, tmp_path_factory):
    """Trains a packaged config, and returns its archive."""
    from allennlp.commands.train import train_model

    def run(name, overrides=None, **variables):
        folder = tmp_path_factory.mktemp(name.replace("/", "_"))
        train_model(config(name, overrides, **variables), folder)
        return folder / "model.tar.gz"

    return run


@pytest.fixture
def untrained(config, tmp_path):
    """Builds a packaged config's trainer, about to take its first step."""
    from allennlp.commands.train import TrainModel

    def build(name, overrides=None, **variables):
        params = config(name, overrides, **variables)
        del params["evaluation"], params["include_in_archive"]
        torch.manual_seed(0)
        trainer = TrainModel.from_params(params, serialization_dir=tmp_path, local_rank=0).trainer
        trainer.model.start_training_run(trainer.data_loader.fields)
        return trainer

    return build


@pytest.fixture(scope="session")
def vae_archive(train):
    return train("vae", {"trainer.num_epochs": 8, "trainer.optimizer.lr": 0.01})


@pytest.fixture(scope="session")
def cgan_archive(train, vae_archive):
    return train("cgan", vae=vae_archive)


@pytest.fixture(scope="session")
def pretrained_archive(train):
    return train("pretrained/vae", {"trainer.num_epochs": 3, "trainer.optimizer.lr": 0.01})


@pytest.fixture(scope="session")
def real_data():
    """The folder with the real corpora, if DIALOG_TEST_DATA names one."""
    if not os.environ.get("DIALOG_TEST_DATA"):
        pytest.skip("set DIALOG_TEST_DATA to the folder that holds the corpora")
    return Path(os.environ["DIALOG_TEST_DATA"])


@pytest.fixture(autouse=True)
def environment():
    """Commands set variables, such as the log level, that must not reach the next test."""
    yield
    for name in ("ALLENNLP_LOG_LEVEL", "TQDM_DISABLE"):
        os.environ.pop(name, None)


@pytest.fixture
def precision(monkeypatch):
    """Sets DIALOG_PRECISION for one test."""
    from dialog_latent import hardware

    def choose(name):
        monkeypatch.setenv("DIALOG_PRECISION", name)
        hardware.training_dtype.cache_clear()
        hardware.has_int8.cache_clear()

    yield choose
    choose("auto")
