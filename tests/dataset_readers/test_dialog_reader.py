import json

import pytest
from allennlp.data import Vocabulary

from dialog_latent.dataset_readers.dialog_reader import CustomReader, DailyDialogReader
from dialog_latent.dataset_readers.fields import MAX_TOKENS
from dialog_latent.errors import UserError


@pytest.fixture
def corpus(tmp_path):
    splits = {
        "train": ["Tea ? __eou__ Yes . __eou__ Milk ? __eou__ No . __eou__"],
        "validation": ["Tea ? __eou__ Later . __eou__"],
        "test": ["TEA ? __eou__ Never . __eou__ Why ? __eou__ No . __eou__"],
    }
    for split, lines in splits.items():
        (tmp_path / f"dialogues_{split}.txt").write_text("\n".join(lines))
    return tmp_path


def examples(reader, path):
    return [instance["examples"] for instance in reader.read(str(path))]


def test_a_context_holds_earlier_turns_only_and_says_whose_they_are(corpus):
    read = examples(DailyDialogReader(max_turns=2), f"{corpus}#train")
    assert [(str(each), each.reply.text) for each in read] == [
        ("Tea ?", "Yes ."),
        ("Tea ? / Yes .", "Milk ?"),
        ("Yes . / Milk ?", "No ."),
    ]
    assert [each.own_turns for each in read] == [[False], [True, False], [True, False]]


def test_held_out_pairs_are_deduplicated_with_the_training_data_gone(corpus, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    examples(DailyDialogReader(serialization_dir=run), f"{corpus}#train")
    (corpus / "dialogues_train.txt").unlink()
    test = corpus / "dialogues_test.txt"

    reader = DailyDialogReader(held_out=True, serialization_dir=run)
    assert [str(each) for each in examples(reader, test)] == ["Never ."]
    with pytest.raises(UserError, match="all 1 pairs repeat the training data"):
        examples(reader, corpus / "dialogues_validation.txt")
    keeper = DailyDialogReader(held_out=True, deduplicate=False, serialization_dir=run)
    assert len(examples(keeper, test)) == 3


def test_a_run_refuses_changed_training_data(corpus, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    examples(DailyDialogReader(serialization_dir=run), f"{corpus}#train")
    (corpus / "dialogues_train.txt").write_text("Coffee ? __eou__ Yes , please . __eou__")
    with pytest.raises(UserError, match="other training data"):
        examples(DailyDialogReader(serialization_dir=run), f"{corpus}#train")


def test_stage_one_counts_every_utterance(corpus):
    instances = list(DailyDialogReader(unit="utterances").read(f"{corpus}#train"))
    words = Vocabulary.from_instances(instances).get_token_to_index_vocabulary()
    assert len(instances) == 4
    assert list(words)[2:] == ["?", ".", "tea", "yes", "milk", "no"]


def test_shuffled_history_keeps_queries_and_replies(tmp_path):
    path = tmp_path / "chats.jsonl"
    path.write_text(
        "\n".join(json.dumps({"turns": [f"a{n}", f"b{n}", f"c{n}"]}) for n in range(30))
    )
    true, shuffled = (
        examples(
            CustomReader(max_turns=3, held_out=True, deduplicate=False, shuffle_history=s), path
        )
        for s in (False, True)
    )
    assert [(e.query.text, e.reply.text) for e in true] == [
        (e.query.text, e.reply.text) for e in shuffled
    ]
    assert sum(str(a) != str(b) for a, b in zip(true, shuffled, strict=True)) > 20


def test_overlong_turns_are_cut_with_a_count(tmp_path, caplog):
    path = tmp_path / "chats.jsonl"
    path.write_text(json.dumps({"turns": ["hi", "la " * 1000]}))
    (example,) = examples(CustomReader(held_out=True, deduplicate=False), path)
    assert len(example.reply) == MAX_TOKENS and example.reply.text.count("la") == 1000
    assert "1 turns are cut" in caplog.text


def test_real_dailydialog_has_the_papers_pairs(real_data, tmp_path):
    data = real_data / "dailydialog"
    assert len(examples(DailyDialogReader(serialization_dir=tmp_path), f"{data}#train")) == 76052
    reader = DailyDialogReader(held_out=True, serialization_dir=tmp_path)
    counts = [len(examples(reader, data / f"{split}.zip")) for split in ("validation", "test")]
    assert counts == [4466, 4095]
