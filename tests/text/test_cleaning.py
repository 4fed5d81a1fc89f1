import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_latent.errors import UserError
from dialog_latent.text.casing import Casing
from dialog_latent.text.cleaning import CLEANINGS, get_cleaning, paper_clean

READABLE = get_cleaning("readable")
PIECES = [*"aIost37 .,:'’\"-/&@$%()?。中กİΣ\u0301\u200d\ufe0f\x1c👍🏽🇫", " ", " ", "clock", "www."]


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        (" I ’ m in Room B12 ! ", "i  m in room  NUM "),
        ("It's 3.5% , isn't it?", "its  NUM  , isnt it?"),
        ("at 7 pm", "at  NUM pm"),
    ],
)
def test_paper_clean(text, cleaned):
    assert paper_clean(text) == cleaned


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.text("aB17 .%'é", max_size=12))
def test_paper_clean_is_the_authors_expression(text):
    stripped = re.sub(r"[^\w\s?.,]", "", text.strip().lower()).strip()
    assert paper_clean(text) == re.sub(r"[a-z]*\d+.?\d*%?", " NUM ", stripped)


@pytest.mark.parametrize(
    ("name", "text", "tokens"),
    [
        ("paper", "It's loose.Do 12 fit?", "its loose . do num fit ?"),
        ("wordpunct", "Uh-huh, I don't...", "uh - huh , i don ' t ..."),
        ("readable", "I ’ m sure you don ’ t , ma ' am", "i'm sure you don't , ma'am"),
        ("readable", "3.5, 7:30, 1,000 or 007", "3.5 , 7:30 , 1,000 or 007"),
        ("readable", "It’s loose.Do a check-up!", "it's loose . do a check-up !"),
        ("readable", "Cafe\u0301 नमस्ते 你好 👩‍💻👍🏽🇫🇷", "café नमस्ते 你 好 👩‍💻 👍🏽 🇫🇷"),
    ],
)
def test_tokenize(name, text, tokens):
    assert get_cleaning(name).tokenize(text) == tokens.split()


@pytest.mark.parametrize(
    "text",
    [
        "yes, it's $3.50 (or 20% off) at 7:30 p.m.",
        "she said \"go\", and 'stay' at my parents' house...",
        "write to jo.lee@example.org or see https://example.org/a?b=1.",
        "你好，世界。",
        "¿qué tal? 👍",
    ],
)
def test_readable_spacing(text):
    assert READABLE.detokenize(READABLE.tokenize(text)) == text


@pytest.mark.parametrize("cleaning", CLEANINGS.values(), ids=CLEANINGS)
@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(text=st.text() | st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_tokens_survive_a_round_trip(cleaning, text):
    tokens = cleaning.tokenize(text)
    assert " ".join(tokens).split() == tokens
    assert [token.lower() for token in tokens] == tokens
    assert cleaning.tokenize(cleaning.detokenize(tokens)) == tokens


def test_unknown_cleaning():
    with pytest.raises(UserError, match="paper, wordpunct, readable"):
        get_cleaning("spacy")


@pytest.mark.parametrize(
    "text", ["Yes, I'm in London.", "NA", "null", "London? In London, yes. It is NA."]
)
def test_casing_is_restored(text):
    learned = Casing.learn(["Yes , I ’ m in London .", "It is , yes .", "NA", "null"])
    casing = Casing.from_json(json.loads(json.dumps(learned.to_json())))
    assert READABLE.detokenize(casing.restore(READABLE.tokenize(text))) == text


@pytest.mark.parametrize("casing", [Casing(), Casing.learn(["all lower. very much so"])])
def test_casing_invents_no_capitals(casing):
    assert casing.restore(["so", ".", "i'm"]) == ["so", ".", "i'm"]
