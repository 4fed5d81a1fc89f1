"""Which column holds what, with and without `--columns`."""

import io

import openpyxl
import pytest

from dialog_latent.corpora.corpus import find_source
from dialog_latent.errors import UserError

FOUR = ["A: Soup? / B: Gladly. / A: Bread? / B: None."]
TWO = ["A: Soup? / B: Gladly."]


def chat(*messages):
    return [{"role": role, "content": content} for role, content in messages]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("session_id,message,response\n1,Soup?,Gladly.\n1,Bread?,None.\n", FOUR),
        ("chat,user_id,query,reply\n1,u7,Soup?,Gladly.\n1,u7,Bread?,None.\n", FOUR),
        ("chat,query,reply\n1,Soup?,Gladly.\n1,Gladly.,Bread?\n1,Bread?,None.\n", FOUR),
        (
            "chat,query,reply\n1,Hi.,Hello.\n1,Hello.,Soup?\n1,Yes.,Here.\n",
            ["A: Hi. / B: Hello. / A: Hello. / B: Soup? / A: Yes. / B: Here."],
        ),
        ("id,source,message,response\n1,app,Soup?,Gladly.\n", TWO),
        ("source,target\nSoup?,Gladly.\n", TWO),
        (
            [
                {"chat": 1, "turn": n, "context": [query], "response": reply}
                for n, (query, reply) in [
                    (3, ("Bread?", "None.")),
                    (1, ("Soup?", "Gladly.")),
                    (2, ("Gladly.", "Bread?")),
                ]
            ],
            FOUR,
        ),
        ([{"turns": ["Soup?", "Gladly."], "summary": "Al has soup.", "first": "Soup?"}], TWO),
        ("id,ticket,body\n1,a,Soup?\n2,a,Gladly.\n", TWO),
        ("chat,subject,text\n1,What is for lunch?,Soup?\n1,What is for lunch?,Gladly.\n", TWO),
        ("chat,speaker,text,target\n1,A,Soup?,B\n1,B,Gladly.,A\n", TWO),
        ("Character,Line\nA,Soup?\nB,Gladly.\n", TWO),
        ("AuthorID,Author,Content\n7,A,Soup?\n8,B,Gladly.\n7,A,Bread?\n8,B,None.\n", FOUR),
        ([[{"text": ["So", {"type": "bold", "text": "up"}, "?"]}, {"text": "Gladly."}]], TWO),
        ([[{"subtype": "channel_join", "text": "x"}, {"text": "Soup?"}, {"text": "Gladly."}]], TWO),
        ("User,Bot\nSoup?,Gladly.\n", ["user: Soup? / bot: Gladly."]),
        ("context,response\nSoup? __eou__ __eot__,Gladly. __eou__\n", TWO),
        ("history,query,reply\n\"[('Soup?', 'Gladly.')]\",Bread?,None.\n", FOUR),
        ([{"history": [["Soup?", "Gladly."]], "query": "Bread?", "response": "None."}], FOUR),
        ([{"context": ["Soup?", "Gladly."], "question": "Bread?", "answer": "None."}], FOUR),
        ([{"history": ["Soup?", "Gladly.", "Bread?"], "response": "None."}], FOUR),
        ([{"dialog": ["Soup?", "Gladly.", "Bread?"], "response": "None."}], FOUR),
        ([{"context": [["A", "Soup?"]], "responses": ["Gladly."]}], TWO),
        ([{"prompt": "Soup?", "completion": "Gladly.", "messages": ["Soup?", "Gladly."]}], TWO),
        ([{"turns": [{"query": "Soup?", "reply": "Gladly."}]}], TWO),
        ([[{"message": "Soup?", "response": "Gladly."}]], TWO),
        ([{"dialogue": ["Soup?", "No."], "speakers": ["Al", "Al"]}], ["Al: Soup? / Al: No."]),
        (
            [
                {"instruction": "Soup?", "input": "", "output": "No.", "text": "Q: Soup? A: No."},
                {"instruction": "Add these.", "input": "2 and 3", "output": "5", "system": "Be."},
                {"instruction": "Who won?", "context": "Al won it.", "response": "Al."},
            ],
            [
                "A: Soup? / B: No.",
                "A: Add these. 2 and 3 / B: 5",
                "A: Who won? Al won it. / B: Al.",
            ],
        ),
        (
            [{"prompt": chat(("system", "x"), ("user", "a")), "completion": chat(("bot", "b"))}],
            ["user: a / bot: b"],
        ),
        (
            [{"messages": [{"chat": n // 2, "text": text} for n, text in enumerate("abcd")]}],
            ["A: a / B: b", "A: c / B: d"],
        ),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_common_exports(said, content, expected):
    assert said("a.csv" if isinstance(content, str) else "a.jsonl", content) == expected


@pytest.mark.parametrize(
    ("content", "advice", "cure", "expected"),
    [
        (
            "chat,text,antwort\n1,Soup?,Gladly.\n1,Bread?,None.\n",
            "'antwort' could hold speech",
            "query=text,reply=antwort",
            FOUR,
        ),
        (
            "query,reply,follow_up\nSoup?,Gladly.,Here you are.\n",
            "'follow_up' could hold speech",
            "ignore=Follow up",
            TWO,
        ),
        (
            "chat,inbound,text\n1,yes,Hi.\n1,yes,Soup?\n1,no,Gladly.\n",
            "--columns speaker=inbound",
            "speaker=inbound",
            ["yes: Hi. / yes: Soup? / no: Gladly."],
        ),
        (
            "chat,user,is_bot,text\n1,u7,0,Soup?\n1,u7,1,Gladly.\n",
            "--columns speaker=is_bot",
            "speaker=is_bot",
            ["0: Soup? / 1: Gladly."],
        ),
        ("id,chat,text\n9,1,Gladly.\n4,1,Soup?\n", "--columns turn=id", "turn=id", TWO),
        (
            "room_id,case_number,name,text\n7,1,A,a\n7,1,B,b\n7,2,A,c\n7,2,B,d\n",
            r"--columns conversation=room_id\+case_number",
            "conversation=room_id+case_number",
            ["A: a / B: b", "A: c / B: d"],
        ),
        (
            "chat,ticket_id,query,reply\nyes,1,a,b\nyes,2,c,d\n",
            r"--columns conversation=chat\+ticket_id",
            "conversation=ticket_id",
            ["A: a / B: b", "A: c / B: d"],
        ),
        ([{"messages": ["Soup?"], "gold": "Gladly."}], "--columns reply=gold", "reply=gold", TWO),
        (
            "id,ref,name,text\n1,x,A,a\n2,x,B,b\n3,y,A,c\n4,y,B,d\n",
            "--columns conversation=ref",
            "conversation=ref",
            ["A: a / B: b", "A: c / B: d"],
        ),
        ("Frage;Antwort\nSoup?;Gladly.\n", "--columns", " Query = frage, reply=Antwort", TWO),
        (
            [{"log": [{"wer": "A", "says": "Soup?"}, {"wer": "B", "says": "Gladly."}]}],
            "--columns",
            "turns=log,text=says,speaker=wer",
            TWO,
        ),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_column_in_doubt_is_refused_until_it_is_named(said, content, advice, cure, expected):
    name = "a.csv" if isinstance(content, str) else "a.jsonl"
    with pytest.raises(UserError, match=advice):
        said(name, content)
    assert said(name, content, columns=cure) == expected


@pytest.mark.parametrize(
    ("name", "content", "columns", "message"),
    [
        ("a.csv", "query,reply\na,b\n", "text", "write FIELD=COLUMN"),
        ("a.csv", "query,reply\na,b\n", "who=query", "no field is called 'who'.*speaker"),
        ("a.csv", "query,reply\na,b\n", "text=query,text=reply", "join them with"),
        ("a.csv", "query,reply\na,b\n", "reply=replay", "no header row with replay.*query,reply"),
        ("a.jsonl", '{"query": "a", "reply": "b"}', "time=when", "names 'when'.*query, reply"),
        ("a.txt", "a\nb\n", "text=body", "no header row with body"),
    ],
)
def test_mistakes_in_the_option(said, name, content, columns, message):
    with pytest.raises(UserError, match=message):
        said(name, content, columns=columns)


@pytest.mark.parametrize(
    ("column", "sent", "note"),
    [("Public", "TRUE", "FALSE"), ("private", "0", "1"), ("is_internal", "", "yes")],
)
def test_private_notes_are_dropped_and_counted(said, write, column, sent, note):
    rows = f"chat,name,text,{column}\n1,A,Soup?,{sent}\n1,B,Owes us.,{note}\n1,B,Gladly.,{sent}\n"
    assert said("a.csv", rows) == TWO
    assert find_source("custom", write("a.csv", rows)).notes[0].endswith("keeps them): 1")
    assert "Owes us." in said("a.csv", rows, columns=f"ignore={column}")[0]


def test_private_notes_in_json_and_in_pairs(said):
    turns = [{"text": "Soup?"}, {"text": "Owes us.", "public": False}, {"text": "Gladly."}]
    assert said("a.jsonl", [{"turns": turns}]) == TWO
    assert said("a.csv", "query,reply,internal\nSoup?,Owes us.,1\nSoup?,Gladly.,0\n") == TWO


def test_unused_columns_are_listed(write):
    source = find_source("custom", write("a.csv", "query,reply,stars\na,b,4\n"))
    assert source.notes[0].endswith("columns not used: stars")


def test_encodings(said):
    text = "query\treply\r\nCafé?\tIt’s shut.\r\n"
    with pytest.raises(UserError, match=r"line 2: not UTF-8.*--encoding"):
        said("a.txt", text.encode("cp1252"))
    with pytest.raises(UserError, match="no such encoding"):
        said("a.txt", text, encoding="klingon")
    for saved, given in [("cp1252", "cp1252"), ("utf-16", ""), ("utf-8-sig", "utf-8")]:
        assert said("a.txt", text.encode(saved), encoding=given) == ["A: Café? / B: It's shut."]


def test_stray_quotes_in_a_tsv_do_not_merge_rows(said):
    rows = 'query\treply\nSize?\t"Big\nWidth?\t5"\n'
    assert said("a.tsv", rows) == ['A: Size? / B: "Big', 'A: Width? / B: 5"']
    assert said("a.tsv", 'query\treply\nSize?\t"Very\nbig"\n') == ["A: Size? / B: Very big"]


def test_a_tsv_with_every_cell_quoted(said):
    assert said("a.tsv", '"query"\t"reply"\n"a"\t"b\nc\td"\n') == ["A: a / B: b c d"]


def test_a_workbook(said):
    book = openpyxl.Workbook()
    book.active.append(["Exported on Monday"])
    sheet = book.create_sheet("Chats")
    for row in [["Our chats"], [], ["Query", "Reply"], ["Café, then?", 7]]:
        sheet.append(row)
    data = io.BytesIO()
    book.save(data)
    assert said("a.xlsx", data.getvalue(), encoding="cp1252") == ["A: Café, then? / B: 7"]
