import json
import shutil

import pytest
from allennlp.data import Vocabulary

from dialog_latent.corpora.dialog import Conditions
from dialog_latent.dataset_readers.dialog_reader import CustomReader, DailyDialogReader
from dialog_latent.dataset_readers.fields import MAX_TOKENS
from dialog_latent.errors import UserError
from dialog_latent.predictors.conditions import read_conditions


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


def test_a_public_corpus_with_placeholders_is_private_and_deduplicated(corpus, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    examples(DailyDialogReader(placeholders=True, serialization_dir=run), f"{corpus}#train")
    assert {file.name for file in (run / "assets").iterdir()} == {"casing.json", "manifest.json"}
    shutil.rmtree(run / "private")
    reader = DailyDialogReader(held_out=True, serialization_dir=run)
    assert [str(each) for each in examples(reader, f"{corpus}#test")] == ["Never ."]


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
    assert len(examples(CustomReader(serialization_dir=tmp_path), f"{data}#train")) == 76052
    reader = DailyDialogReader(held_out=True, serialization_dir=tmp_path)
    counts = [len(examples(reader, data / f"{split}.zip")) for split in ("validation", "test")]
    assert counts == [4466, 4095]


def write(path, dialogs):
    path.write_text("\n".join(map(json.dumps, dialogs)))
    return path


def test_the_file_that_was_trained_on_is_evaluated_on_its_test_split(tmp_path):
    dialogs = [{"turns": ["q" * size, "r" * size]} for size in range(1, 51)]
    path = write(tmp_path / "chats.jsonl", dialogs[:30])
    other = write(tmp_path / "more.jsonl", dialogs[30:])
    examples(CustomReader(serialization_dir=tmp_path), f"{path}#train")
    shutil.rmtree(tmp_path / "private")
    for deduplicate in (None, True):
        reader = CustomReader(held_out=True, deduplicate=deduplicate, serialization_dir=tmp_path)
        test = list(map(str, examples(reader, f"{path}#test")))
        assert list(map(str, examples(reader, path))) == test and len(test) == 3
    assert len(examples(CustomReader(held_out=True, serialization_dir=tmp_path), other)) == 20
    with pytest.raises(UserError, match="keeps no record"):
        examples(reader, other)


def test_a_users_own_text_in_dailydialogs_layout_is_private(corpus, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    examples(CustomReader(serialization_dir=run), f"{corpus}#train")
    assert {file.name for file in (run / "assets").iterdir()} == {"casing.json", "manifest.json"}
    (corpus / "dialogues_train.txt").write_text(
        "Tea ? __eou__ Ja . __eou__ Hm ? __eou__ No . __eou__"
    )
    with pytest.raises(UserError, match="other training data"):
        examples(CustomReader(serialization_dir=run), f"{corpus}#train")


@pytest.mark.parametrize(
    ("names", "speaker"), [("xyzy", ""), ("xyzx", "x"), ("xyyx", ""), ("xyzw", "w")]
)
def test_flags_are_the_same_in_training_and_replying(tmp_path, names, speaker):
    turns = [{"speaker": name, "text": f"t{number}"} for number, name in enumerate(names)]
    reader = CustomReader(max_turns=3, held_out=True, deduplicate=False)
    trained = examples(reader, write(tmp_path / "chats.jsonl", [{"turns": turns}]))[-1]
    asked = reader.text_to_instance(["t0", "t1", "t2"], names[:3], Conditions(speaker))["examples"]
    assert asked.own_turns == trained.own_turns == [name == names[3] for name in names[:3]]
    assert asked.conditions == trained.conditions


def test_conditions_and_the_whole_context_reach_the_model_and_the_scorer(tmp_path):
    turns = [
        {"speaker": "Ann", "text": "Hello."},
        {"speaker": "Bo", "text": "Yes?"},
        {"speaker": "Ann", "text": "Your number?"},
        {"speaker": "Bo", "text": "555-0142.", "labels": {"act": "inform"}},
    ]
    given = {"situation": "A shop.", "knowledge": ["It is late.", {"phone": "555-0142"}]}
    path = write(tmp_path / "c.jsonl", [{"turns": turns, "personas": {"Bo": ["I sell."]}, **given}])
    reader = CustomReader(placeholders=True, held_out=True, deduplicate=False)
    example = examples(reader, path)[-1]
    assert (str(example), example.reply.text) == ("Your number?", "<phone_1>.")
    assert example.conditions.knowledge[1] == (("phone", "<phone_1>"),)
    assert example.details() == {"<phone_1>": "555-0142"}
    line = example.with_responses([]).to_json()
    assert line == {
        "context": ["Hello.", "Yes?", "Your number?"],
        "references": ["555-0142."],
        "responses": [],
        "speaker": "Bo",
        "addressee": "Ann",
        "speakers": ["Ann", "Bo", "Ann"],
        "persona": ["I sell."],
        "labels": {"act": "inform"},
        **given,
    }
    asked = reader.text_to_instance(line["context"], line["speakers"], read_conditions(line))
    assert asked["examples"].conditions == example.conditions


def test_every_unit_learns_only_the_chosen_speaker(tmp_path):
    said = [("Ann", "hi"), ("Ann", "refund"), ("Bo", "sure"), ("Ann", "thanks"), ("Bo", "bye")]
    dialog = {"turns": [{"speaker": name, "text": text} for name, text in said]}
    path = write(tmp_path / "chats.jsonl", [dialog])

    def read(unit):
        reader = CustomReader(unit, reply_as="bo", held_out=True, deduplicate=False)
        return [field for instance in reader.read(path) for field in instance.values()]

    assert list(map(str, read("utterances"))) == ["sure", "bye"]
    assert [(str(e), str(e.reply)) for e in read("pairs")] == [
        ("hi refund", "sure"),
        ("thanks", "bye"),
    ]
    assert [passage.learned for passage in read("passages")] == [[False, True, False, True]]
    reader = CustomReader(reply_as="bo")
    assert str(reader.text_to_instance(["hi", "refund"], ["Ann", "Ann"])["examples"]) == "hi refund"
    with pytest.raises(UserError, match="only as 'bo'"):
        reader.text_to_instance(["hi"], None, Conditions("Ann"))


def test_a_second_stage_takes_its_pieces_from_the_first(corpus, gpt2, tmp_path_factory):
    source = str(gpt2)
    for run in (tmp_path_factory.mktemp("one"), tmp_path_factory.mktemp("two")):
        tokenization = {"type": "pieces", "pretrained_file": source}
        reader = DailyDialogReader(tokenization=tokenization, serialization_dir=run)
        query = examples(reader, f"{corpus}#train")[0].query
        query.index(Vocabulary())
        assert reader.tokenization.tokenizer.decode(query.ids.tolist()) == " Tea?\n"
        source = shutil.make_archive(str(run / "model"), "gztar", run, "assets")
