import math
import socket

import pytest
import torch
import transformers

from dialog_latent.errors import UserError
from dialog_latent.scoring import pretrained
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.floors import floors
from dialog_latent.scoring.scorer import Scorer

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdef"]
EXCHANGES = [
    Exchange(["a"], ["b c"], ["b c d", "", "e"]),
    Exchange(["b"], ["d e f"], ["d e", "b c d"]),
    Exchange(["c"], ["a", "f f"], ["a a " * 40]),
]


def save(model, folder):
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    tokenizer = transformers.BertTokenizerFast(str(folder / "vocab.txt"), bos_token="[CLS]")
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 1}
    config = transformers.BertConfig(
        len(WORDS), intermediate_size=8, max_position_embeddings=32, **sizes
    )
    return save(transformers.BertModel(config), tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def language_model(tmp_path_factory):
    torch.manual_seed(0)
    config = transformers.GPT2Config(len(WORDS), n_positions=32, n_embd=8, n_layer=1, n_head=2)
    return save(transformers.GPT2LMHeadModel(config), tmp_path_factory.mktemp("lm"))


def test_vectors_do_not_depend_on_their_company(encoder):
    model = pretrained.SentenceEncoder(encoder)
    texts = ["a b c", "d", "f e d", "a b"]
    together = model(texts)
    assert (model(texts[::-1])[::-1] == together).all()
    for text, vector in zip(texts, together, strict=True):
        assert model([text])[0] == pytest.approx(vector, abs=1e-6)
        assert vector @ vector == pytest.approx(1, abs=1e-6)


def test_floors_embed_each_cleaned_text_once(encoder, monkeypatch):
    seen, call = [], pretrained.SentenceEncoder.__call__
    monkeypatch.setattr(
        pretrained.SentenceEncoder,
        "__call__",
        lambda self, texts: seen.extend(texts) or call(self, texts),
    )
    scorer = Scorer(names=["relevance"], encoder=encoder)
    shouted = [[text.upper() for text in exchange.responses] for exchange in EXCHANGES]
    ours, loud, _, constant, *_ = scorer.score_systems(
        EXCHANGES, [shouted, *floors(EXCHANGES).values()]
    )
    assert len(seen) == len(set(seen))
    assert ours.values == scorer.score(EXCHANGES).values
    firsts = [each._replace(responses=each.responses[:1]) for each in EXCHANGES]
    assert loud.values == scorer.score(firsts).values
    assert constant.values["relevance"] == pytest.approx(0, abs=1e-12)


def test_perplexity_equals_the_models_own_loss(precision, language_model):
    precision("float32")
    model = transformers.AutoModelForCausalLM.from_pretrained(language_model)

    def perplexity(*texts):
        ids = [torch.tensor([[WORDS.index(w) for w in ["[CLS]", *text.split()]]]) for text in texts]
        total = sum(model(each, labels=each).loss.item() * (each.shape[1] - 1) for each in ids)
        return math.exp(total / sum(len(text.split()) for text in texts))

    values = Scorer(names=["lm_ppl"], pretrained_lm=language_model).score(EXCHANGES[:2]).values
    ours, theirs = perplexity("b c d", "d e"), perplexity("b c", "d e f")
    assert values == pytest.approx({"lm_ppl": ours, "lm_ppl_ratio": ours / theirs}, 1e-5)


def test_a_masked_model_gives_no_perplexity(encoder):
    with pytest.raises(UserError, match="not a causal language model"):
        Scorer(names=["lm_ppl"], pretrained_lm=encoder).score(EXCHANGES)


def test_nor_does_half_of_an_encoder_decoder(tmp_path):
    sizes = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    config = transformers.BartConfig(len(WORDS), 32, d_model=16, **sizes)
    folder = save(transformers.BartForConditionalGeneration(config), tmp_path)
    with pytest.raises(UserError, match="not a causal language model"):
        pretrained.CausalLanguageModel(folder)


def test_models_go_to_the_device_that_was_asked_for(encoder):
    assert Scorer(names=["relevance"], encoder=encoder, cuda_device=-1).score(EXCHANGES).values
    with pytest.raises(UserError, match="99"):
        Scorer(names=["relevance"], encoder=encoder, cuda_device=99).score(EXCHANGES)


def test_a_folder_without_a_model_is_missing_not_zero(tmp_path):
    scores = Scorer(names=["relevance", "asl"], encoder=str(tmp_path)).score(EXCHANGES)
    assert list(scores.values) == ["asl"]
    assert scores.missing["relevance"].startswith(f"cannot load {tmp_path.name}: ")


def test_a_silent_hub_is_asked_once_and_then_given_up(monkeypatch):
    for variable in ("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(pretrained, "HUB_TIMEOUT_SECONDS", 0.1)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        scores = Scorer(names=["relevance"], encoder="nobody/nothing").score(EXCHANGES)
    assert "the hub is unreachable" in scores.missing["relevance"]


def test_offline_mode_is_respected(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    scores = Scorer(names=["relevance"], encoder="nobody/nothing").score(EXCHANGES)
    assert "HF_HUB_OFFLINE is set" in scores.missing["relevance"]
