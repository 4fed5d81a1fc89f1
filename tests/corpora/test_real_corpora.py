import csv
from collections import Counter

from dialog_latent.corpora.corpus import load_corpus, read_split
from dialog_latent.corpora.dialog import digest, pairs
from dialog_latent.corpora.overlap.seen import SeenText, pair_texts
from dialog_latent.corpora.public import own_or_public
from dialog_latent.text.cleaning import paper_clean


def test_deduplication_gives_the_papers_pairs(real_data):
    splits = load_corpus("dailydialog", str(real_data / "dailydialog")).splits
    assert [len(list(pairs(dialogs))) for dialogs in splits.values()] == [76052, 7069, 6740]
    seen = SeenText.from_dialogs(splits["train"])
    for split, name, count in [("validation", "valid", 4466), ("test", "test", 4095)]:
        path = real_data / "dailydialog_deduplicated" / f"df_daily_{name}_without_duplicates.csv"
        _, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
        kept = [pair_texts(pair) for pair in pairs(splits[split]) if not seen.holds(pair)]
        assert Counter(tuple(map(paper_clean, pair)) for pair in kept) == Counter(map(tuple, rows))
        unseen = [not seen.holds(pair) for pair in pairs(read_split("custom", str(path), None))]
        assert len(kept) == sum(unseen) == count


def test_other_editions_of_dailydialog(real_data):
    def read(name):
        return read_split("custom", str(real_data / name), None)

    def unspaced(dialogs):
        return [[turn.text.replace(" ", "") for turn in dialog.turns] for dialog in dialogs]

    test = read("dailydialog/test.zip")[:100]
    assert read("layouts/kaggle_test_first100.csv") == test
    assert dict(test[0].turns[1].labels) == {"act": "question", "emotion": "surprise"}
    assert unspaced(read("layouts/parlai_test_first100.json")) == unspaced(test)


def test_switchboard(real_data):
    folder = real_data / "switchboard"
    splits = load_corpus("switchboard", str(folder)).splits
    assert [len(dialogs) for dialogs in splits.values()] == [1099, 60, 62]
    assert own_or_public("switchboard", splits["train"]) == "switchboard"
    contexts = read_split("switchboard", str(folder / "multi_ref_excerpt.jsonl"), None)
    assert len(contexts) == 50
    assert all(len(context.references) > 1 for context in contexts)


def test_labels_leave_dailydialogs_digest_as_format_1_stored_it(real_data):
    splits = load_corpus("dailydialog", str(real_data / "dailydialog")).splits
    assert [digest(dialogs)[:6] for dialogs in splits.values()] == ["5f558c", "f54e98", "50d5d3"]


def test_five_references_for_each_of_dailydialogs_test_pairs(real_data):
    path = real_data / "dailydialog_labels" / "multireftest.jsonl.gz"
    sizes = Counter(len(pair.references) for pair in pairs(read_split("custom", str(path), None)))
    assert sizes == {5: 6739, 4: 1}  # One reference is empty.
