import csv
import io
import json
import sys
from pathlib import Path, PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_latent.corpora.corpus import load_corpus, read_split
from dialog_latent.corpora.dialog import Dialog, Turn
from dialog_latent.corpora.files import File
from dialog_latent.corpora.layouts.collector import tidy
from dialog_latent.corpora.layouts.detect import read_file
from dialog_latent.errors import UserError

FIXTURES = Path(__file__).parents[2] / "fixtures" / "corpora"
DIALOGS = [
    ["Hello, is the café open?", "Yes, it's open until 7:30.", "Great; I'll come by."],
    ["What is the door code?", "007"],
    ["Did the form have a value?", "NA", 'She wrote "null" on it.', "null"],
    ["你好，去哪儿？", "Zürich, with José 👍"],
]
SAME_DIALOGS = sorted({path.name for path in FIXTURES.iterdir()} - {"pairs.csv", "swda.utt.csv"})
QUICK = settings(derandomize=True, deadline=None, database=None, max_examples=100)


def texts(dialogs):
    return [[turn.text for turn in dialog.turns] for dialog in dialogs]


def parse(name, text):
    return read_file(File(name, PurePosixPath(name), text.encode()))


@pytest.mark.parametrize("name", SAME_DIALOGS)
@pytest.mark.parametrize(
    "save",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("it's", "it’s")],
    ids=["plain", "windows"],
)
def test_every_layout_gives_the_same_dialogs_whatever_the_suffix(name, save):
    text = save((FIXTURES / name).read_text(encoding="utf-8"))
    assert texts(parse(name, text).dialogs) == DIALOGS
    assert texts(parse("download", text).dialogs) == DIALOGS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'Support chats\n\n Query ;REPLY;\n;;\n"Hi,\r\nyou";007;\n\n'),
        ("a.csv", "sep=|\n|Question|Answer\n0|Hi, you|007\n|Question|Answer\n"),
        ("a.csv", 'Conversation\nconversationId,Turn,Message\n7,2,007\n7,1,"Hi, you"\n'),
        ("a.csv", 'chat,role,content\n1,system,Be kind\n1,user,"Hi, you"\n1,assistant,007\n'),
        ("a.csv", 'dialog\n"[""Hi, you"", ""007""]"\n'),
        ("a.json", '{"dialogs": [["Hi, you", "007"]]}'),
        ("a.json", '[{"role": "user", "content": "Hi, you"}, {"role": "bot", "content": "007"}]'),
        ("a.json", '[{"chat": 1, "text": "Hi, you"}, {"chat": 1, "text": "007"}]'),
        ("a.jsonl", '{"messages": [{"content": [{"text": "Hi, you"}]}, {"content": "007"}]}'),
        ("a.jsonl", '{"conversations": [{"from": "a", "value": "Hi, you"}, {"value": "007"}]}'),
        ("a.jsonl", '{"prompt": "Hi, you", "completion": "007"}'),
    ],
)
def test_other_ways_to_hold_a_dialog(name, text):
    assert texts(parse(name, text).dialogs) == [["Hi, you", "007"]]


def test_json_numbers_and_unquoted_tsv_stay_as_written():
    assert texts(parse("a.jsonl", '{"turns": ["Price?", 1.50]}').dialogs) == [["Price?", "1.50"]]
    tsv = 'query\treply\n"Go," he said\t5" wide\n'
    assert texts(parse("a.tsv", tsv).dialogs) == [['"Go," he said', '5" wide']]


def test_interleaved_conversations_keep_their_speakers():
    text = "conversation,speaker,text\n1,Ann,a\n2,Cy,x\n1,Ann,b\n2,Di,y\n1,Bo,c\n"
    first, second = parse("a.csv", text).dialogs
    assert first.turns == (Turn("a", "Ann"), Turn("b", "Ann"), Turn("c", "Bo"))
    assert second.turns == (Turn("x", "Cy"), Turn("y", "Di"))


@pytest.mark.parametrize(
    "record",
    [
        {"context": ["tea"], "references": ["yes", "no"]},
        {
            "utts": [["B", "<d>", []], ["A", "tea", []]],
            "speaker": "B",
            "responses": [["agree", "yes"], ["reject", ") no"]],
        },
    ],
)
def test_several_references(record):
    expected = Dialog((Turn("tea", "A"),), (Turn("yes", "B"), Turn("no", "B")))
    assert parse("a.jsonl", json.dumps(record)).dialogs == [expected]


def test_swda_markup_is_removed():
    (dialog,) = read_split("switchboard", str(FIXTURES / "swda.utt.csv"), None)
    assert dialog.turns == (
        Turn("well we we planted twenty two bean rows and the rabbits ate them", "A"),
        Turn("uh-huh i saw that on tv so i'm fencing mine", "B"),
    )


def test_parquet(tmp_path, monkeypatch):
    pyarrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    for name in "ab":
        parquet.write_table(pyarrow.table({"dialog": DIALOGS}), tmp_path / f"{name}.parquet")
    assert texts(read_split("custom", str(tmp_path / "a.parquet"), None)) == DIALOGS
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(UserError, match="pip install pyarrow"):
        load_corpus("custom", str(tmp_path / "b.parquet"))


def test_what_is_dropped_is_counted():
    lines = [
        {"messages": [{"role": "system", "content": "x"}, {"content": "a"}, {"content": " "}]},
        {"turns": []},
        {"query": "a", "reply": ""},
    ]
    assert +parse("a.jsonl", "\n".join(map(json.dumps, lines))).counts == {
        "system, tool and other unspoken messages dropped": 1,
        "empty turns dropped": 1,
        "dialogs of one turn, which give no pair": 1,
        "empty dialogs dropped": 1,
        "rows with an empty query or reply dropped": 1,
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\n", "a.txt: holds no dialogs"),
        ("a.txt", "a\n\nb\n", "only single turns"),
        ("a.txt", b"a\ncaf\xe9\n", "line 2: not UTF-8"),
        ("a.txt", b"ab\nc\0", "line 2: holds a NUL"),
        ("a.txt", "a __eou__ b __eou__\nc\n", "line 2: no __eou__"),
        ("a.txt", "How are you?\tFine.\nTea?\tYes.\n", "line 1: looks like a table"),
        ("a.txt", "A: a\nB: b\n\nwho?\nA: c\nB: d\n", 'line 4: no "Name: "'),
        ("a.jsonl", '{"turns": ["a"]}\n{"turns": ["a"\n{"turns": []}', "line 2: not valid JSON"),
        ("a.jsonl", '\n{"turns": "a b"}', "line 2: expected a list of turns"),
        ("a.jsonl", '{"turns": ["a", null]}', "line 1: a turn must be text"),
        ("a.jsonl", '{"turns": ["a", "\\ud83d"]}', "line 1: holds half of a character"),
        ("a.jsonl", '{"title": "a"}', "line 1: expected query and reply.*only title"),
        ("a.jsonl", '{"utts": [["A"]]}', r"line 1: expected a list of \[speaker"),
        ("a.json", "[" * 5000, "nested too deeply|not valid JSON"),
        ("a.csv", "Hello,Hi\nTea?,Yes\n", "line 1: no header row"),
        ("a.csv", "query,reply\nHi, you,Hello\n", "line 2: 3 cells under a header of 2"),
        ("a.csv", 'query,reply\n"a\nb",c\nHi\n', "line 4: the row ends before its 'reply'"),
        ("a.csv", 'query,reply\na,b\n"Hi,x\nc,d\n', "line 3: a quote is left open"),
        ("a.csv", "query,reply,Reply\na,b,c\n", "two columns are named 'reply'"),
        ("a.csv", "context,question,answer\nIt rains.,b,c\n", "'question' or 'context' could be"),
        ("a.csv", "conversation,text\n1,a\n,b\n", "line 3: 'conversation' is empty"),
        ("a.csv", "dialog\n['a' ... 'z']\n", "line 2: expected a list of turns"),
        ("a.parquet", b"PAR1 and no more", "Parquet"),
        ("a.zip", b"PK\x03\x04 and no more", "cannot be unpacked"),
        ("a.pkl", b"\x80\x04N.", "not UTF-8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_mistakes_are_named(write, name, content, message):
    with pytest.raises(UserError, match=message) as error:
        read_split("custom", write(name, content), None)
    assert name in str(error.value)


turn_texts = st.text(st.sampled_from("ab7 ,;|\t\n\"'\\[]{}é中’"), min_size=1).filter(tidy)


@QUICK
@given(st.lists(st.lists(turn_texts, min_size=2, max_size=3), min_size=1), st.sampled_from(",;\t"))
def test_written_dialogs_read_back(dialogs, delimiter):
    def table(*rows):
        file = io.StringIO()
        csv.writer(file, delimiter=delimiter).writerows(rows)
        return file.getvalue()

    rows = [(n, "A", text) for n, dialog in enumerate(dialogs) for text in dialog]
    for name, text in [
        ("a.csv", table(["conversation", "speaker", "text"], *rows)),
        ("a.csv", table(["n", "dialog"], *([1, f"[{' '.join(map(repr, d))}]"] for d in dialogs))),
        ("a.json", json.dumps(dialogs)),
    ]:
        assert texts(parse(name, text).dialogs) == [list(map(tidy, d)) for d in dialogs]


keys = st.sampled_from(
    [
        "turns",
        "utts",
        "responses",
        "references",
        "text",
        "role",
        "content",
        "query",
        "reply",
        "conversation",
        "turn",
        "data",
    ]
)
values = st.recursive(
    st.sampled_from([None, True, 1, "", "a", "[1]"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=8,
)


@settings(QUICK, max_examples=300)
@given(values)
def test_any_json_is_read_or_refused(value):
    try:
        dialogs = parse("a.json", json.dumps(value)).dialogs
    except UserError:
        return
    assert all(text and isinstance(text, str) for dialog in texts(dialogs) for text in dialog)
