from collections import Counter, defaultdict

import pytest
from allennlp.data import Vocabulary
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import ByteLevelBPETokenizer

from dialog_latent.text import marks, readable
from dialog_latent.text.casing import Casing
from dialog_latent.text.cleaning import get_cleaning
from dialog_latent.text.mending import is_loose, mend
from dialog_latent.text.tokenization import Pieces, Words

READABLE = get_cleaning("readable")
AS_TYPED = [
    "Morgen fahren Sie, und sie fährt morgen – z.B. für 4,20 € mit „dem Bus“.",
    "Tu viens ? Elle a répondu « non » !",
    "Она ответила «нет» — и всё.",
    "他用Rust和iPad 9工作，对吗？",
    "ขอบคุณค่ะ แล้วพบกันใหม่",
    "धन्यवाद, फिर मिलेंगे!",
    'Learn C# or C++ w/ e.g. "AbC-7x" at -3% (UTC+2), by 8:30 p.m.',
    "ok so... STOP. stop :) <id_1> is ready, as is #<id_2>.",
]


def words(texts, spelling="exact", cleaning=READABLE):
    tokenization = Words(cleaning, spelling, Casing.learn(texts))
    counter = defaultdict(Counter)
    for text in texts:
        tokenization.count(tokenization.split(text), counter)
    return Words(cleaning, spelling, tokenization.casing, Vocabulary(counter))


@pytest.fixture(scope="module")
def pieces():
    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(["a\n\n\nb"] * 9, special_tokens=["<|end|>"], show_progress=False)
    return Pieces(READABLE, "exact", trained.to_str())


def test_words_and_pieces_keep_spelling_and_spacing(pieces):
    for tokenization in (words(AS_TYPED), pieces):
        assert [tokenization.decode(tokenization.encode(text)) for text in AS_TYPED] == AS_TYPED


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"ab1.,\"'(-+€你  ", "Tea ", "TEA ", "<id_1>", "<space>"])))
def test_marks_spell_any_text(parts):
    text = " ".join(readable.normalize("".join(parts)).split())
    casing = Casing.learn([text])
    assert marks.join(marks.split(text, casing), casing).lower() == text.lower()


def test_usual_text_needs_no_marks_and_an_unlearnt_mark_is_not_an_unknown_word():
    text = 'Yes, I saw "Rome" (twice).'
    tokenization = words([text])
    assert list(tokenization.split(text)) == READABLE.tokenize(text)
    assert tokenization.encode("YES , i saw") == tokenization.encode("Yes, I saw")


@pytest.mark.parametrize("cleaning", ["readable", "paper", "wordpunct"])
@pytest.mark.parametrize("spelling", ["exact", "mended"])
def test_a_literal_unk_is_the_unknown_token(cleaning, spelling):
    tokenization = words(["the <unk> cat <UNK>"], spelling, get_cleaning(cleaning))
    assert tokenization.size == 4
    assert tokenization.encode("the <unk> cat <UNK>") == [2, 1, 3, 1]


@pytest.mark.parametrize(
    ("loose", "normal"),
    [
        ("We ’ re open at 6 : 15 p . m . , Mr . Oak .", "We're open at 6:15 p.m., Mr. Oak."),
        ("It is $ 2 , 500 , or 7 . 5 % less !", "It is $2,500, or 7.5% less!"),
        ('He said " go on " ( twice ) .', 'He said "go on" (twice).'),
        ("My cats ’ bed.Is it in the U . K . ?", "My cats' bed. Is it in the U.K.?"),
        ("I can't . I write C + + and / or Go . . .", "I can't. I write C++ and/or Go..."),
    ],
)
def test_loose_spacing_is_mended(loose, normal):
    assert mend(loose) == normal == mend(normal)
    tokenization = words([normal], "mended")
    assert tokenization.decode(tokenization.encode(loose)) == normal


def test_french_spacing_is_not_loose():
    assert is_loose(["Well , no .", "Why ?"]) and not is_loose(["Ah ! Oui ? Bon, allez."])


def test_pieces_end_with_a_newline_and_never_write_one(pieces):
    spell = pieces.tokenizer.decode
    assert spell([pieces.end]) == "\n" and spell(pieces.encode("A\nb")) == " A b"
    banned = {spell([each], skip_special_tokens=False) for each in pieces.never_written}
    assert banned >= {"<|end|>", "\n\n", "\r"} and pieces.end not in pieces.never_written
    typed = pieces.encode("<|end|> \ud800")
    assert pieces.decode(typed) == "<|end|> ?" and not set(typed) & set(pieces.never_written)


def test_fine_tuning_keeps_the_spelling_of_words_that_only_the_earlier_corpus_had():
    earlier, new = Casing.learn(["See Oslo in May"]), Casing.learn(["You may see"])
    casing = new.extended(earlier, {"you", "may", "see"})
    assert casing.restore(["you", "may", "see", "oslo"]) == ["You", "may", "see", "Oslo"]
