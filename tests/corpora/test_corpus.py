import gzip
import io
import json
import os
import zipfile

import pytest

from dialog_latent.corpora import limits
from dialog_latent.corpora.corpus import detect_corpus, find_source, load_corpus, read_split
from dialog_latent.corpora.public import own_or_public
from dialog_latent.errors import UserError


def eou(word, count):
    return "".join(f"{word} {n} ? __eou__ Yes {n} . __eou__\n" for n in range(count))


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def sizes(path):
    return {split: len(dialogs) for split, dialogs in load_corpus("custom", path).splits.items()}


def test_sample():
    splits = load_corpus("sample").splits
    assert list(splits) == ["train", "validation", "test"]
    assert read_split("sample", None, None) == splits["test"]


def test_nested_release(write):
    members = {
        f"release/{split}.zip": zipped(
            {
                f"{split}/dialogues_{split}.txt": eou(split, count),
                f"{split}/dialogues_act_{split}.txt": "1 2\n" * count,
            }
        )
        for split, count in [("train", 5), ("validation", 3), ("test", 2)]
    }
    members |= {"release/dialogues_text.txt": eou("all", 10), "__MACOSX/._train.txt": "\0"}
    path = write("release.zip", zipped(members))
    assert sizes(path) == {"train": 5, "validation": 3, "test": 2}
    assert detect_corpus(path) == "dailydialog"
    assert len(read_split("dailydialog", path, None)) == 2
    assert "dialogues_text.txt" in load_corpus("dailydialog", path).notes[-1]


def test_an_archive_beside_its_contents_counts_once(write, tmp_path):
    write("train.txt.gz", gzip.compress(eou("a", 20).encode()))
    write("train/part.txt", eou("a", 20))
    write("dev.txt", eou("b", 3))
    assert sizes(str(tmp_path)) == {"train": 18, "validation": 3, "test": 2}


def test_a_stray_split_word_is_not_trusted(write, tmp_path):
    for name in ("train_tickets", "hotels", "flights"):
        write(f"{name}.txt", eou(name, 3))
    with pytest.raises(UserError, match="most files name no split"):
        load_corpus("custom", str(tmp_path))


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        (["Chat with Val", "chats"], ["train"]),
        (["chat_with_dev", "Driving test", "Train times"], ["train"]),
        (["Val", "Ann"], ["train"]),
        (["Our chats", "Our chats test"], ["train", "test"]),
        (["chats", "Test set", "my_dev"], ["train", "validation", "test"]),
        (["Train", "Val"], ["train", "validation"]),
        (["Support train", "Support Dev"], ["train", "validation"]),
    ],
)
def test_a_title_names_no_split(write, tmp_path, names, splits):
    for name in names:
        write(f"{name}.txt", eou(name, 3))
    source = find_source("custom", str(tmp_path))
    assert list(source.splits) == splits
    assert sum(map(len, source.splits.values())) == 3 * len(names)


def test_a_source_without_train(write, tmp_path):
    write("valid.txt", eou("a", 3))
    write("test.txt", eou("b", 2))
    assert sizes(str(tmp_path)) == {"validation": 3, "test": 2}
    with pytest.raises(UserError, match="has no train split"):
        read_split("custom", str(tmp_path), "train")


def test_one_file_is_split_by_seed_with_duplicates_together(write):
    path = write("my_test.txt", eou("a", 50) + eou("A,", 50))
    splits = load_corpus("custom", path).splits
    assert [len(dialogs) for dialogs in splits.values()] == [80, 10, 10]
    assert len({dialog.turns[1] for dialog in splits["test"]}) == 5
    assert read_split("custom", path, "test") == splits["test"]
    assert load_corpus("custom", path, seed=1).splits["test"] != splits["test"]
    assert len(read_split("custom", path, None)) == 100


def test_tiny_corpora(write):
    assert sizes(write("three.txt", eou("a", 3))) == {"train": 1, "validation": 1, "test": 1}
    with pytest.raises(UserError, match=r"too small to split.* it has 2"):
        load_corpus("custom", write("two.txt", eou("a", 2) * 2))


def test_a_changed_file_is_read_again(write):
    path = write("a.txt", "one\ntwo\n")
    before = os.stat(path)
    read_split("custom", path, None).clear()
    assert read_split("custom", path, None)[0].turns[0].text == "one"
    write("a.txt", "ten\ntwo\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert read_split("custom", path, None)[0].turns[0].text == "ten"


@pytest.mark.parametrize(
    "content",
    [
        '{"utts": [["customer", "I am al@example.org"], ["agent", "Noted."]]}',
        "conversation_no,caller,utterance_index,text\n1,A,1,I am Al.\n1,B,2,Noted.\n",
        eou("a", 3),
    ],
    ids=["Zhao", "SwDA", "DailyDialog"],
)
def test_own_text_in_a_public_layout_is_not_public(write, content):
    path = write("a.txt", content)
    assert detect_corpus(path) != "custom"
    assert own_or_public(detect_corpus(path), read_split("custom", path, None)) == "custom"


def test_held_out_switchboard_calls_are_not_trained_on(write, tmp_path):
    calls = [[f"w{call}x{n}" for n in range(40)] for call in range(4)]
    for number, words in enumerate(calls[:3]):
        rows = [f"{number},{'AB'[i]},{i},{{F Uh }} {' '.join(words[i::2])}. /" for i in (0, 1)]
        header = "conversation_no,caller,utterance_index,text"
        write(f"swda/sw_{number}.utt.csv", "\n".join([header, *rows]))
    for split, words in [("valid", calls[3]), ("test", calls[1][4:])]:
        utts = [["BA"[i], " ".join(words[i::2]), []] for i in (0, 1)]
        write(f"{split}.jsonl", json.dumps({"utts": utts}))
    train = read_split("switchboard", str(tmp_path), "train")
    assert [dialog.turns[0].text[:2] for dialog in train] == ["w0", "w2"]
    assert detect_corpus(str(tmp_path)) == "switchboard"


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("MAX_BYTES", zipped({"a.txt": "a\n" * 1000}), "bytes"),
        ("MAX_BYTES", gzip.compress(b"a\n" * 1000), "bytes"),
        ("MAX_TURNS", "a\n" * 501, "line 1: over the limit of 500 turns"),
        ("MAX_LINE_CHARACTERS", "a\n" + "b" * 501, "line 2: over the limit of 500 characters"),
        ("MAX_TURN_CHARACTERS", json.dumps(["a", "b" * 501]), "characters in a turn"),
    ],
    ids=["zip", "gzip", "turns", "line", "turn"],
)
def test_limits(write, monkeypatch, limit, content, message):
    monkeypatch.setattr(limits, limit, 500)
    with pytest.raises(UserError, match=message):
        load_corpus("custom", write("big", content))


def test_bad_sources(write, tmp_path):
    nested = zipped({"a.txt": "a\nb"})
    for _ in range(limits.MAX_ARCHIVE_DEPTH):
        nested = zipped({"inner.zip": nested})
    for corpus, path, message in [
        ("custom", str(tmp_path / "absent"), "no such file"),
        ("custom", write("nested.zip", nested), "nested archives"),
        ("custom", write("a.xlsx", zipped({"xl/workbook.xml": ""})), "not readable as an Excel"),
        ("custom", write("a.ods", zipped({"META-INF/manifest.xml": ""})), "save it as CSV"),
        ("custom", write("a.xls", b"\xd0\xcf\x11\xe0"), "save it as CSV"),
        ("custom", os.path.dirname(write("photos/a.png", "")), "holds no .txt"),
        ("custom", None, "DIALOG_DATA"),
        ("cornell", None, "unknown corpus"),
    ]:
        with pytest.raises(UserError, match=message):
            load_corpus(corpus, path)
