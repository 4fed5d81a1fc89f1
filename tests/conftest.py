"""Tiny models, trained once on the bundled sample and shared by all tests."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest
import torch
from filelock import FileLock

from dialog_latent.settings import DEFAULTS

# No test may download a model, or depend on one that happens to be cached.
_EMPTY_CACHE = tempfile.TemporaryDirectory()
os.environ.update(HF_HUB_OFFLINE="1", HF_HOME=_EMPTY_CACHE.name)
for name in DEFAULTS:
    os.environ.pop(name, None)

WITHOUT_DOWNLOADS = {
    "names": ["paper_bleu", "bleu", "diversity", "ppl", "keyword_relevance", "echo"]
}


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """The folder of this name, which `make(folder)` fills once for all pytest-xdist workers."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def folder_of(name, make):
        folder, done = root / name, root / f"{name}.done"
        with FileLock(root / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                done.touch()
        return folder

    return folder_of


@pytest.fixture(scope="session")
def gpt2(once):
    """The folder of a tiny GPT-2 with random weights, whose word pieces are bytes."""
    return once("gpt2", _make_gpt2)


@pytest.fixture(scope="session")
def llama(once):
    """The folder of a tiny Llama with random weights in bfloat16, and pieces of the sample."""
    return once("llama", _make_llama)


def _make_llama(folder):
    import tokenizers
    import transformers

    sample = Path(__file__).parents[1] / "dialog_latent" / "corpora" / "sample" / "train.txt"
    pieces = tokenizers.ByteLevelBPETokenizer()
    pieces.train([str(sample)], 600, special_tokens=["<s>"], show_progress=False)
    transformers.PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    sizes |= {"num_attention_heads": 2, "num_key_value_heads": 1, "initializer_range": 0.2}
    config = transformers.LlamaConfig(600, bos_token_id=0, tie_word_embeddings=True, **sizes)
    transformers.LlamaForCausalLM(config).bfloat16().save_pretrained(folder)


def _make_gpt2(folder):
    import tokenizers
    import transformers

    pieces = tokenizers.ByteLevelBPETokenizer()
    pieces.train_from_iterator(["a"], special_tokens=["<|endoftext|>"], show_progress=False)
    pieces.save_model(str(folder))
    torch.manual_seed(0)
    sizes = {"n_embd": 32, "n_head": 2, "n_layer": 3, "initializer_range": 0.2}
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(pieces.get_vocab_size(), **sizes))
    model.save_pretrained(folder)


@pytest.fixture(scope="session")
def config(gpt2, llama):
    """Reads a packaged config at its smallest size. Keywords are DIALOG_* variables."""
    from allennlp.common import Params

    import dialog_latent.plugin  # noqa: F401
    from dialog_latent.settings import find_config

    def read(name, overrides=None, **variables):
        variables = {f"DIALOG_{key.upper()}": str(value) for key, value in variables.items()}
        overrides = {"trainer.num_epochs": 2, "data_loader.batch_size": 64, **(overrides or {})}
        if name.endswith(("retrieval", "retrieval.jsonnet")):
            overrides = {key: value for key, value in overrides.items() if "trainer" not in key}
        if name == "gpt2/vae":
            sizes = {"dim": 32, "heads": 2, "layers": 3, "frozen_layers": 1}
            tiny = {"model.pretrained_file": str(gpt2), "model.decoder": sizes}
            overrides = {**tiny, **overrides, "data_loader.batch_size": 8}
        if name.startswith(("pretrained/", "baselines/fine_tuned")):
            variables.setdefault("DIALOG_BASE", str(llama))
        params = Params.from_file(
            find_config(name), overrides, {"DIALOG_SIZE": "tiny", **variables}
        )
        if params["dataset_reader"]["unit"] == "pairs":
            params["model"].params.setdefault("metrics", WITHOUT_DOWNLOADS)
        return params

    return read


@pytest.fixture(scope="session")
def train(config, once):
    """Trains a packaged config, and returns its archive, which equal calls share."""
    from allennlp.commands.train import train_model

    def run(name, overrides=None, **variables):
        params = config(name, overrides, **variables)
        key = hashlib.sha256(repr(params.params).encode()).hexdigest()[:12]
        folder = once(f"{Path(name).stem}_{key}", lambda folder: train_model(params, folder))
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
        trainer.start_up()
        return trainer

    return build


@pytest.fixture(scope="session")
def vae_archive(train):
    return train("vae", {"trainer.num_epochs": 8, "trainer.optimizer.lr": 0.01})


@pytest.fixture(scope="session")
def cgan_archive(train, vae_archive):
    return train("cgan", vae=vae_archive)


@pytest.fixture(scope="session")
def gpt2_archive(train):
    return train("gpt2/vae", {"trainer.num_epochs": 3, "trainer.optimizer.lr": 0.01})


@pytest.fixture(scope="session")
def few_dialogs():
    """A corpus whose epoch is a few batches, for tests of the machinery of training."""
    return Path(__file__).parents[1] / "fixtures" / "format1" / "corpus"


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
