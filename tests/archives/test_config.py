from typing import Any

import pytest
from allennlp.common import FromParams, Lazy
from allennlp.models import Model
from allennlp.modules import Seq2VecEncoder

import dialog_latent.plugin  # noqa: F401
from dialog_latent.archives.arguments import check_component
from dialog_latent.archives.opening import open_archive
from dialog_latent.errors import UserError

TEXTS = ["user.name", "Dr. No, jr.", "/start", "a/b", "https://example.org/x", "客服 1", "", "\n"]


class UsersPart(FromParams):
    def __init__(
        self,
        greeting="",
        bot_name: str = "",
        table: dict[str, Any] | None = None,
        words_file: str = "",
        encoder: Lazy[Seq2VecEncoder] | None = None,
        encoders: list[Seq2VecEncoder] = (),
        named: dict[str, Seq2VecEncoder] | None = None,
        either: Seq2VecEncoder | Model | None = None,
    ):
        pass


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("model.type", "planted.Model", "could name code"),
        ("model.ddp_accelerator", "planted.Model", "could name code"),
        ("validation_dataset_reader.type", "planted.Reader", "could name code"),
        ("evaluation", "planted.Evaluator", "could name code"),
        ("model.type", "from_archive", "not a DialogModel"),
        ("model.type", "future_model", "upgrade"),
        ("dataset_reader.type", "text_classification_json", "not a DialogReader"),
        ("model.serialization_dir", "runs", "outside the archive"),
        ("model.vocab", {"type": "from_files", "directory": "runs"}, "outside the archive"),
        ("model.topics._pretrained", {"archive_file": "runs"}, "could name code|outside"),
        ("model.\x1b[2J_file", "x", "outside the archive"),
    ],
)
def test_configs_name_no_code_or_files(refused, edit, tmp_path, monkeypatch, key, value, cause):
    (tmp_path / "planted.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    refused(edit(key, value), cause)


def test_stage_ones_config_is_checked_too(refused, edit):
    refused(edit("model.type", "planted.Model", "assets/stage_one.json"), "stage_one.json.*code")


def test_only_the_caller_can_give_metrics_a_file(edit, tmp_path, caplog):
    missing = str(tmp_path / "missing.npz")
    path = edit("model.metrics.language_model", missing)
    assert "language_model" not in open_archive(path).config["model"]["metrics"]
    assert "model.metrics.language_model" in caplog.text
    with pytest.raises(UserError, match=r"missing\.npz"):
        open_archive(path, overrides={"model.metrics.language_model": missing})


@pytest.mark.parametrize("text", TEXTS)
def test_a_users_options_may_be_any_text(text):
    settings = {"greeting": text, "bot_name": text, "table": {text: [text]}}
    settings["encoder"] = {"type": "lstm", "input_size": 2, "hidden_size": 2}
    settings["named"] = {text: {"type": "cnn", "conv_layer_activation": "relu"}}
    assert check_component(settings, UsersPart, "part") is UsersPart


@pytest.mark.parametrize(
    "settings",
    [
        {"encoder": "planted.Encoder"},
        {"encoder": {"type": "cnn", "conv_layer_activation": "planted.Activation"}},
        {"encoder": {"type": "bert_pooler", "pretrained_model": "gpt2"}},
        {"encoders": [{"type": "planted.Encoder"}]},
        {"encoders": {"planted.Encoder": 1}},
        {"named": {"first": "planted.Encoder"}},
        {"either": "planted.Model"},
        {"table": {"inner": [{"type": "planted.Encoder"}]}},
        {"table": {"_pretrained": {}}},
        {"words_file": "words"},
        {"greeting": __file__},
        {"unknown": "planted.Encoder"},
    ],
    ids=lambda settings: str(settings)[:40],
)
def test_a_users_options_name_no_code_or_files(settings):
    with pytest.raises(UserError, match=r"^part\..*(could name code|outside the archive)"):
        check_component(settings, UsersPart, "part")


def test_a_listed_metric_keeps_its_numbers_and_loses_its_files(edit):
    metrics = {
        "language": "de",
        "cuda_device": 3,
        "names": ["bleu", {"type": "relevance", "encoder": "somebody"}],
        "allennlp_metrics": [{"type": "rouge", "ngram_size": 1}],
    }
    assert open_archive(edit("model.metrics", metrics)).config["model"]["metrics"].as_dict() == {
        "language": "de",
        "names": ["bleu", {"type": "relevance"}],
        "allennlp_metrics": [{"type": "rouge", "ngram_size": 1}],
    }
