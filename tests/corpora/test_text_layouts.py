import pytest

from dialog_latent.corpora.dialog import pairs
from dialog_latent.errors import UserError

CHAT = ["Al: Soup? It is hot. / Di Fox: Gladly: two. / Al: Here."]


@pytest.mark.parametrize(
    "text",
    [
        "Al: Soup?\nIt is hot.\nDi Fox: Gladly: two.\nAl: Here.\n",
        "**Al:** Soup? It is hot.\n**Di Fox:** Gladly: two.\n**Al:** Here.\n---\n",
        "Al [18:01]: Soup? It is hot.\nDi Fox (6:02 PM): Gladly: two.\n<Al> Here.\n",
        "2024年12月25日 18:01 - Al: Soup? It is hot.\n2024年12月25日 18:02 - Di Fox: Gladly: two.\n"
        "2024年12月25日 18:03 - Al: Here.\n",
        "1. Al: Soup? It is hot.\n2. Di Fox: Gladly: two.\n3. Al: Here.\n",
        "2024/12/25 上午11:59 - Al: Soup? It is hot.\n2024/12/25 中午12:02 - Di Fox: Gladly: two.\n"
        "2024/12/25 下午1:03 - Al: Here.\n",
        "2024. 12. 25. 오전 11:59 - Al: Soup? It is hot.\n"
        "2024. 12. 25. 오후 1:02 - Di Fox: Gladly: two.\n2024. 12. 25. 오후 1:03 - Al: Here.\n",
        '25/12/24, 18:00 - Al: Soup? It is hot.\n25/12/24, 18:01 - Al named the group "Menu: 2"\n'
        "25/12/24, 18:02 - Di Fox: Gladly: two.\n25/12/24, 18:03 - Al: Here.\n",
        "25/12/2024, 18:00 - Al created a group\n25/12/2024, 18:01 - Al: Soup?\n\nIt is hot.\n"
        "25/12/2024, 18:01 - Di Fox: <Media omitted>\n25/12/2024, 18:02 - Di Fox: Gladly: two.\n"
        "25/12/2024, 17:03 - Al: Here. <This message was edited>\n",
        "[12/25/24, 6:01:00\u202fPM] Al: Soup?\nIt is hot.\n"
        "\u200e[12/25/24, 6:01:30\u202fPM] Al: \u200eimage omitted\n"
        "[12/25/24, 6:02:00\u202fPM] Di Fox: Gladly: two.\n[12/25/24, 6:03:00\u202fPM] Al: Here.\n",
        "25.12.24, 18.01 - Al: Soup? It is hot.\n25.12.24, 18.02 - Di Fox: Gladly: two.\n"
        "25.12.24, 18.03 - Al: Here.\n",
        "2024-12-25 18:03 Al: Here.\n2024-12-25 18:02 Di Fox: Gladly: two.\n"
        "2024-12-25 18:01 Al: Soup? It is hot.\n",
        "[18:01] <Al> Soup? It is hot.\n[18:02] Di Fox: Gladly: two.\n[18:03] <Al> Here.\n",
    ],
    ids=lambda text: text[:14],
)
def test_names_times_and_notices_are_not_speech(said, text):
    assert said("a.txt", text) == CHAT


def test_a_word_before_a_colon_in_a_wrapped_line_is_speech(said):
    text = "Al: a\nNote: b\nc\nDi: d\nAl: e\nDi: f\nAl: g\n"
    assert said("a.txt", text) == ["Al: a Note: b c / Di: d / Al: e / Di: f / Al: g"]


def test_names_that_never_recur_are_not_speech(said):
    text = "Al: a\nDi: b\nc\n\nEv: d\nJo Fox: e\n"
    assert said("a.txt", text) == ["Al: a / Di: b c", "Ev: d / Jo Fox: e"]


def test_a_chat_log_is_cut_at_long_silences(said):
    sent = ["01/02/25, 23:50", "02/02/25, 00:10", "02/02/25, 19:00", "02/02/25, 19:05"]
    text = "".join(f"{time} - {'AB'[n % 2]}: m{n}\n" for n, time in enumerate(sent))
    assert said("a.txt", text) == ["A: m0 / B: m1", "A: m2 / B: m3"]


@pytest.mark.parametrize(
    "text",
    [
        "a <|endoftext|> b <|endoftext|>\nc<|endoftext|>d\n",
        "a </s> b\nc </s> d </s>\n",
        "a ||| b\nc ||| d\n",
        "a\nb\n<|endoftext|>\nc</s>\nd</s>\n",
        "a __eou__ __eot__ b __eou__ __eot__\nc __eou__ __eot__ d __eou__\n",
        "text:a\tlabels:b\tepisode_done:True\ntext:c\teval_labels:d\tlabel_candidates:x|d\n",
        "1 a\tb\n1 c\td\t\tx|d\n",
        "1 a\n2 b\n1 c\n2 d\n",
    ],
)
def test_separators_and_numbers_are_not_speech(said, text):
    assert said("a.txt", text) == ["A: a / B: b", "A: c / B: d"]


def test_speech_that_only_looks_like_markup_is_kept(said):
    text = "1 coffee, please.\n2 euros.\nUse a ||| b?\n9:30 is fine: thanks.\n"
    (dialog,) = said("a.txt", text)
    assert (
        dialog == "A: 1 coffee, please. / B: 2 euros. / A: Use a ||| b? / B: 9:30 is fine: thanks."
    )


def test_personachat(read):
    text = (
        "1 your persona: i keep bees.\n2 your persona: i row.\n3 partner's persona: i bake.\n"
        "4 __SILENCE__\thi\n5 hello\tany honey ?\n"
    )
    first, second = pairs(read("a.txt", text))
    assert (first.context[0].text, first.references[0].text) == ("hi", "hello")
    assert first.conditions.persona == ("i bake.",)
    assert second.conditions.persona == ("i keep bees.", "i row.")


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("L9 +++$+++ u1 +++$+++ m3 +++$+++ AL +++$+++ Soup?\n" * 2, "Cornell"),
        ("conversations:\n- - Soup?\n  - Gladly.\n", "YAML"),
        ("[25/12/2024 18:01] al\nSoup?\n\n[25/12/2024 18:02] di\nGladly.\n", "Discord"),
        ("al — Today at 6:01 PM\nSoup?\ndi — 25/12/2024 18:02\nGladly.\n", "Discord"),
        ("2024/12/25 Wed\n18:01\tAl\tSoup?\n18:02\tDi\tGladly.\n", "LINE"),
        ("Al  6:01 PM\nSoup?\nDi  6:02 PM\nGladly.\n", "Slack"),
        ("1\n00:00:01,000 --> 00:00:02,000\nSoup?\n", "subtitle"),
        ("<chat>\n<line>Soup?</line>\n</chat>\n", "XML"),
        ("<s>[INST] Soup? [/INST] Gladly. </s><s>[INST] Bread? [/INST] No.</s>\n", "chat template"),
    ],
)
def test_other_layouts_are_refused_by_name(said, text, layout):
    with pytest.raises(UserError, match=f"looks like .*{layout}"):
        said("a.txt", text)
