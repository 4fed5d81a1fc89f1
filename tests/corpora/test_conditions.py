"""Who speaks, which replies are learned, and what they depend on."""

import hashlib

import pytest

from dialog_latent.corpora.corpus import read_split
from dialog_latent.corpora.dialog import Conditions, Dialog, Turn, digest, pairs
from dialog_latent.corpora.preview import preview
from dialog_latent.errors import UserError

DESK = (
    "ticket,who,body\n1,Customer,Hi.\n1,Customer,It broke.\n1,Agent,Sorry!\n1,agent,Which one?\n"
    "1,System,Ticket moved.\n1,Customer,The red one.\n1,Agent,Sent.\n"
)


def replies(dialogs):
    return [(pair.context[-1].text, pair.references[0].text) for pair in pairs(dialogs)]


def test_reply_as(read):
    dialogs = read("a.csv", DESK, reply_as="AGENT")
    assert replies(dialogs) == [("Hi. It broke.", "Sorry! Which one?"), ("The red one.", "Sent.")]
    assert preview(dialogs[0], 2).splitlines()[1:] == [
        "  Customer: Hi. It broke.",
        "* Agent: Sorry! Which one?",
    ]
    assert len(replies(read("a.csv", DESK))) == 5
    with pytest.raises(UserError, match="no such speaker; there are Customer, Agent"):
        read("a.csv", DESK, reply_as="clerk")
    with pytest.raises(UserError, match="A never replies"):
        read("a.csv", "query,reply\na,b\n", reply_as="A")


def test_a_reply_of_weight_0_is_only_context(read):
    messages = [{"content": text, "weight": int(text != "bad")} for text in ("a", "bad", "b", "c")]
    assert replies(read("a.jsonl", [{"messages": messages}])) == [("bad", "b"), ("b", "c")]
    with pytest.raises(UserError, match="only replies of weight 0"):
        read("a.jsonl", [{"messages": messages[:2]}])


@pytest.mark.parametrize(
    ("roles", "kept"),
    [
        ("SYSTEM user assistant", "user assistant"),
        ("developer user assistant", "user assistant"),
        ("human function_call observation gpt", "human gpt"),
        ("system user system user", "system user system user"),
        ("system user user", "user user"),
        ("developer tester manager", "developer tester manager"),
    ],
)
def test_who_counts_as_a_speaker(read, roles, kept):
    rows = [f"1,{role},m{n}" for n, role in enumerate(roles.split())]
    (dialog,) = read("a.csv", "\n".join(["chat,role,text", *rows]))
    assert [turn.speaker for turn in dialog.turns] == kept.split()


def test_tool_calls_are_not_speech(said):
    messages = [
        {"role": "user", "content": "Sum?"},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "tool_call_id": "1", "name": "add", "content": "5"},
        {"role": "assistant", "function_call": {"name": "add"}},
        {"role": "user", "content": [{"type": "tool_result", "content": "5"}]},
        {"role": "assistant", "content": "Five."},
    ]
    assert said("a.jsonl", [{"messages": messages}]) == ["user: Sum? / assistant: Five."]


def test_the_keys_of_a_json_dialog_reach_its_pairs(read):
    record = {
        "turns": [
            {"speaker": "Al", "text": "Hi."},
            {"speaker": "Di", "text": "Hello.", "labels": {"act": "greeting", "topic": "none"}},
            {"speaker": "Di", "text": "Honey?"},
        ],
        "personas": {"Di": ["I keep bees."]},
        "situation": "At a market.",
        "labels": {"topic": "food"},
        "knowledge": ["It is dear.", {"jar": "small", "price": 4}],
    }
    first, second = pairs(read("a.jsonl", [record]))
    assert first.conditions.labels == (("act", "greeting"), ("topic", "none"))
    knowledge = ("It is dear.", (("jar", "small"), ("price", "4")))
    assert second.conditions == Conditions(
        "Di", "Al", ("I keep bees.",), "At a market.", (("topic", "food"),), knowledge
    )


@pytest.mark.parametrize("reply", [{"reply": "c"}, {"references": ["c", "d"]}])
def test_the_keys_of_a_single_example(read, reply):
    record = {"context": ["a", "b"], **reply, "speaker": "Di", "persona": ["I row."]}
    (pair,) = pairs(read("a.jsonl", [record | {"labels": {"act": "inform"}}]))
    assert pair.conditions == Conditions("Di", "B", ("I row.",), labels=(("act", "inform"),))


def test_label_columns_but_not_peoples_names(read):
    rows = [f"q{n},r{n},joy,{['low', 'high'][n % 2]},{['Al', 'Di'][n % 2]}" for n in range(20)]
    text = "\n".join(["query,reply,emotion,priority,customer_name", *rows])
    pair = next(pairs(read("a.csv", text)))
    assert dict(pair.conditions.labels) == {"emotion": "joy", "priority": "low"}
    pair = next(pairs(read("a.csv", text, columns="labels=customer_name,ignore=priority")))
    assert dict(pair.conditions.labels) == {"emotion": "joy", "customer_name": "Al"}


def test_the_digest_of_plain_dialogs_is_that_of_format_1():
    dialog = Dialog((Turn("a", "A"), Turn("é", "B", labels=(("act", "inform"),))))
    stored = b'[[["a", "A"], ["\\u00e9", "B"]], []]'
    assert digest([dialog]) == hashlib.sha256(stored).hexdigest()[:16]
    unlearned = Dialog((Turn("a", "A"), Turn("é", "B", learn=False)))
    assert len({digest([d]) for d in (dialog, unlearned, dialog._replace(situation="x"))}) == 3


@pytest.mark.parametrize(
    "topics",
    [
        {"topics_train.txt": "Work\nCulture & Education\n"},
        {
            "dialogues_text.txt": "c __eou__ d __eou__\na __eou__ b __eou__\n",
            "dialogues_topic.txt": "3\n8\n",
        },
    ],
)
def test_dailydialogs_label_files(write, tmp_path, topics):
    write("train/dialogues_train.txt", "a __eou__ b __eou__\nc __eou__ d __eou__\n")
    write("train/dialogues_act_train.txt", "2 1 \n3\n")
    write("train/dialogues_emotion_train.txt", "0 4 \n0 1 \n")
    for name, content in topics.items():
        write(name, content)
    labels = [dict(p.conditions.labels) for p in pairs(read_split("custom", str(tmp_path), None))]
    assert labels == [
        {"act": "inform", "emotion": "happiness", "topic": "work"},
        {"emotion": "anger", "topic": "culture_and_education"},
    ]


def test_dailydialog_with_several_references(read):
    turns = [
        {"text": "Soup ?", "responses": ["i can't .", "i do n't  eat it"]},
        {"text": "I can't .", "responses": ["why ?", "it 's hot"]},
        {"text": "Why ?"},
    ]
    first, second = pairs(read("a.jsonl", [{"dialogue": turns}]), max_turns=5)
    assert [turn.text for turn in first.references] == ["I can't .", "i don't eat it"]
    assert [turn.text for turn in second.context] == ["Soup ?", "I can't ."]
    assert [turn.text for turn in second.references] == ["Why ?", "it's hot"]


@pytest.mark.parametrize(
    "text",
    [
        "conv_id,utterance_idx,context,prompt,speaker_idx,utterance,selfeval,tags\n"
        'c1,1,proud,I won_comma_ at last.,7,"Gold_comma_ too,5|5,\n'
        "c1,2,proud,I won_comma_ at last.,9,Well done!,5|5,,other|replies\n",
        'Dialog_ID,Type,Actor,Text\nc1,situation,none,"I won, at last."\n'
        'c1,utterance,speaker,"""Gold, too"\nc1,utterance,listener,Well done!\n',
    ],
    ids=["released", "by emotion"],
)
def test_empathetic_dialogues(read, text):
    turns = (Turn('"Gold, too', "speaker"), Turn("Well done!", "listener"))
    expected = Dialog(turns, situation="I won, at last.", labels=(("emotion", "proud"),))
    assert read("proud.csv", text) == [expected]
