import pytest

from dialog_latent.corpora.corpus import read_split
from dialog_latent.corpora.dialog import utterances
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.floors import CONSTANT_REPLY, floors
from dialog_latent.scoring.language import detect_language
from dialog_latent.scoring.scorer import Scorer
from dialog_latent.scoring.signature import parse, signature

GERMAN = [
    Exchange(["Kommst du heute mit?"], ["Nein, ich habe leider keine Zeit."], ["Yes, I do."]),
    Exchange(["Wo ist der Bahnhof?"], ["Ich habe keine Ahnung."], ["Over there, on the left."]),
    Exchange(["Wann beginnt der Film?"], ["Um acht Uhr."], ["It starts at eight."]),
]


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["Wie geht es dir?", "Gut, danke."], "de"),
        (["Tu veux un café ?", "Non, je dois partir."], "fr"),
        (["你今天想吃什么？", "我们去那家新开的饭馆吧。"], "zh"),
        (["नमस्ते, आप कैसे हैं?"], "hi"),
        (["hey wat u doin", "lol nuthin much hbu"], "en"),
        (["Q1?", "Yes.", "42"], "en"),
        ([], "en"),
    ],
)
def test_languages(texts, language):
    assert detect_language(texts) == language


def test_a_few_foreign_lines_do_not_change_a_corpus():
    texts = [*utterances(read_split("sample", None, "test")), *(e.context[0] for e in GERMAN)]
    assert detect_language(texts) == "en"


def test_german_gets_no_english_model_and_no_english_floor():
    scorer = Scorer(names=["relevance", "lm_ppl"])
    assert "multilingual" in parse(signature(scorer, GERMAN))["relevance"]
    assert "'de'" in scorer.score(GERMAN).missing["lm_ppl"]
    references = [each.references[0] for each in GERMAN]
    assert floors(GERMAN, references)["constant"] == [[references[1]]] * 3
    first, own, last = floors(GERMAN)["constant"]
    assert first == last == [references[1]] != own


def test_the_language_can_be_given():
    scorer = Scorer(names=["relevance"], language="en")
    assert parse(signature(scorer, GERMAN))["relevance"] == "all-MiniLM-L6-v2"
    assert floors(GERMAN, language="en")["constant"][0] == [CONSTANT_REPLY]
