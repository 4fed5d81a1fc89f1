import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dialog_latent.errors import UserError

IN_ORDER = ["Al: one / Di: two / Al: three"]


def log(column, first, second, third, order=(2, 0, 1)):
    rows = [f"7;{first};Al;one", f"7;{second};Di;two", f"7;{third};Al;three"]
    return "\n".join([f"chat;{column};sender;text", *(rows[index] for index in order)])


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (2, 0, 1)])
@pytest.mark.parametrize(
    "column",
    [
        ("turn", "2.0", "9.0", "10.0"),
        ("turn", "1.9", "1.10", "2.1"),
        ("turn", "２．０", "９．０", "１０．０"),
        ("turn", "Turn 2", "Turn 9", "Turn 10"),
        ("turn", "2025-01-31 23:00", "2025-02-01 01:00", "2025-02-01 02:00"),
        ("Created At", "2025-05-05T12:00:00+02:00", "2025-05-05T10:30:00Z", "2025-05-05T11:00:00Z"),
        ("timestamp", "999999999.5", "1000000000", "1.1e9"),
        ("time", "31/01/2025 23:00", "01/02/2025 01:00", "02/02/2025 00:10"),
        ("time", "1/31/25 9:00 AM", "1/31/25 1:00 PM", "2/1/25 8:00 AM"),
        ("sent", "Mar 9, 2025 9:00", "Apr 1, 2025 8:00", "1 May 2025"),
        ("date;timestamp", "2025-04-03;17:00", "2025-04-04;09:00", "2025-04-04;09:05"),
        ("created;time", "2025-04-03;5 PM", "2025-04-04;9 AM", "2025-04-04;10 AM"),
        ("date;ts", "2025-04-03;1743700000", "2025-04-03;1743700001", "2025-04-03;1743700002"),
        ("date;time", "3.4.2025;23:00", "4.4.2025;01:00", "4.4.2025;22:00"),
    ],
    ids=lambda column: column[1],
)
def test_rows_are_put_in_order(said, column, order):
    assert said("a.csv", log(*column, order)) == IN_ORDER


def test_a_newest_first_log_is_reversed_within_a_minute_too(said):
    assert said("a.csv", log("time", "9:00", "9:00", "9:01", (2, 1, 0))) == IN_ORDER
    rows = "session,time,message,response\n1,9:01,c,d\n1,9:00,a,b\n"
    assert said("b.csv", rows) == ["A: a / B: b / A: c / B: d"]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
@pytest.mark.parametrize(
    "clocks",
    [
        ("23:58", "23:59", "0:01"),
        ("07:30", "22:00", "22:10"),
        ("12:59", "1:00", "1:02"),
        ("00:07", "00:31", "15:02"),
        ("00:07", "00:31", "75:02"),
    ],
)
def test_times_with_no_date_keep_or_reverse_the_file(said, clocks, order):
    assert said("a.csv", log("time", *clocks, order)) == IN_ORDER


def test_a_long_step_on_the_clock_reverses_nothing(said):
    assert said("a.csv", "chat,time,text\n1,07:30,a\n1,22:00,b\n") == ["A: a / B: b"]


@pytest.mark.parametrize(
    ("column", "cure"),
    [
        (("created;message_id", "2025-04-03;5", "2025-04-03;8", "2025-04-04;9"), "turn=message_id"),
        (("time;position", "9:00;1", "9:01;2", "9:02;3"), "turn=position"),
        (
            ("created_at;sent", *(f"2025-04-03 09:00;2025-04-03 10:0{n}" for n in "123")),
            "time=sent",
        ),
    ],
)
def test_a_time_that_ties_hides_no_other_order(said, column, cure):
    assert said("a.csv", log(*column, (0, 1, 2))) == IN_ORDER
    with pytest.raises(UserError, match=f"--columns {cure}"):
        said("a.csv", log(*column, (1, 0, 2)))
    assert said("a.csv", log(*column, (1, 0, 2)), columns=cure) == IN_ORDER


@pytest.mark.parametrize(("ids", "order"), [("123", (2, 1, 0)), ("951", (0, 1, 2))])
def test_ids_that_agree_with_the_time_or_ignore_it_raise_no_doubt(said, ids, order):
    cells = (f"2025-04-03 09:0{minute};{n}" for minute, n in zip("001", ids, strict=True))
    assert said("a.csv", log("time;message_id", *cells, order)) == IN_ORDER


def test_newest_first_conversations_of_one_minute_each_are_refused(said):
    rows = [f"{n // 2},2025-04-03 09:0{n // 2},m{n}" for n in range(4)]
    assert said("a.csv", "\n".join(["chat,time,text", *rows])) == ["A: m0 / B: m1", "A: m2 / B: m3"]
    text = "\n".join(["chat,time,text", *rows[2:], *rows[:2]])
    with pytest.raises(UserError, match=r"newest first.*--columns ignore="):
        said("a.csv", text)
    assert said("a.csv", text, columns="ignore=time") == ["A: m2 / B: m3", "A: m0 / B: m1"]


def test_a_shared_turn_number_keeps_the_order_of_the_file(said):
    rows = "chat,turn,role,text\n1,2,user,c\n1,1,user,a\n1,1,bot,b\n1,2,bot,d\n"
    assert said("a.csv", rows) == ["user: a / bot: b / user: c / bot: d"]


@pytest.mark.parametrize(
    "column", [("utterance_id", "f3c1e", "a9b7d", "0c4fe2"), ("time", "9:00", "", "9:05")]
)
def test_what_gives_no_order_changes_nothing(said, column):
    assert said("a.csv", log(*column, (0, 1, 2))) == IN_ORDER


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (("time", "01/03/2025", "02/02/2025", "03/01/2025"), "its day or its month first"),
        (("time", "1 May 2025", "soon", "2 May 2025"), "line 4: the time 'soon' is no number"),
        (("turn", "1", "", "3"), "line 4: the turn is empty"),
        (("rank", "1", "2", "3"), "--columns turn=rank"),
        (("order", "10", "20", "30"), "--columns turn=order"),
        (("wann", "9 May 2025", "1 June 2025", "2 June 2025"), "--columns time=wann"),
        (("wann", "2025-01-01", "2025-01-02", "2025-01-03"), "--columns time=wann"),
    ],
)
def test_an_order_in_doubt_is_refused(said, column, message):
    with pytest.raises(UserError, match=message):
        said("a.csv", log(*column))


def test_numbers_that_start_again_are_not_shuffled_together(said):
    rows = "act_no,scene,utterance,speaker,text\n1,1,1,Al,a\n1,1,2,Di,b\n1,2,1,Al,c\n1,2,2,Di,d\n"
    with pytest.raises(UserError, match="turn 1 occurs twice"):
        said("a.csv", rows, columns="conversation=act_no")
    scenes = said("a.csv", rows, columns="conversation=act_no+scene")
    assert scenes == ["Al: a / Di: b", "Al: c / Di: d"]


def test_a_messenger_export_is_reversed_mended_and_cut_at_silences(said):
    hour = 3_600_000
    sent = [(0, "Al", "CafÃ©?"), (1, "Di", "Yes."), (30, "Di", "Again?"), (31, "Al", "No.")]
    messages = [
        {"sender_name": name, "timestamp_ms": (480_000 + at) * hour, "content": text}
        for at, name, text in reversed(sent)
    ]
    messages.insert(0, {"sender_name": "Al", "timestamp_ms": 480_032 * hour, "photos": []})
    chats = said("a.json", [{"participants": [], "messages": messages}])
    assert chats == ["Al: Café? / Di: Yes.", "Di: Again? / Al: No."]


@settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.permutations(range(12)))
def test_any_order_of_timed_rows_gives_the_same_dialogs(said, order):
    rows = [f"{n % 2},2025-01-{n + 1:02} 08:00,m{n}" for n in order]
    dialogs = said("a.csv", "\n".join(["thread,sent_at,body", *rows]))
    expected = [" / ".join(f"{'AB'[n // 2 % 2]}: m{n}" for n in range(k, 12, 2)) for k in (0, 1)]
    assert sorted(dialogs) == expected


def test_a_tree_of_replies_is_not_taken_for_one_line_of_talk(said):
    rows = "thread_id,post,parent_id,author,body\nt,p,,Al,one\nt,q,p,Di,two\nt,r,{},Al,three\n"
    assert said("chain.csv", rows.format("q"), columns="ignore=post") == IN_ORDER
    with pytest.raises(UserError, match=r"line 4: .*tree of replies.*ignore=parent_id"):
        said("tree.csv", rows.format("p"), columns="ignore=post")
