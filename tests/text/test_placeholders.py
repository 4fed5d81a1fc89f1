import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_latent.text.placeholders import Placeholders, fill


@pytest.mark.parametrize(
    ("kind", "detail"),
    [
        *(("email", each) for each in ["o'neil+shop@mail.example.co.uk", "jörg_7@bücher.example"]),
        ("email", "4155550123@sms.example"),
        *(("phone", each) for each in ["555-0142", "(415) 555-0142", "+1 (415) 555-0142 x204"]),
        *(("phone", each) for each in ["+44 20 7946 0958", "07700900123", "06.39.98.12.34"]),
        *(("phone", each) for each in ["+49 (0)30 23125 111", "415.555.0142", "0 20-555 01 42"]),
        *(("id", each) for each in ["70311", "B-70311", "INV-2031-0007", "QX7RTZ", "ab12cd34"]),
        *(("id", each) for each in ["4111 1111 1111 1111", "113-5550142-5550199", "70311-B"]),
        *(("id", each) for each in ["DE02 1203 0000 0000 2020 51", "1Z999AA10123456784", "PO4471"]),
        *(("id", each) for each in ["0f8fad5b-d9cb-469f-a165-70867728950e", "７０３１１"]),
    ],
)
@pytest.mark.parametrize(
    "frame", ["{}", "It is {}.", "({}), thanks", "ref:{}, 2 of them", "是{}吗"]
)
def test_a_detail_becomes_one_placeholder(kind, detail, frame):
    assert Placeholders().mask(frame.format(detail)) == frame.format(f"<{kind}_1>")


@pytest.mark.parametrize(
    "text",
    [
        "It costs $1,299.00, or $25000 for all, or 1299.50 each, or 1 000 000.",
        "Come on 2031-03-01, 01.03.2031 or 3/1/31, at 10:30, or 9am-5pm.",
        "The 1990s, 2019-2024, 1080p, COVID-19, iPhone15, v2.14.1, 3-5 days, a 24-hour wait.",
        "Room 1204, gate B12, 100-200 people, 2031-03-01T09:00:00, @maria, 1920x1080.",
    ],
)
def test_dates_prices_and_short_numbers_stay(text):
    assert Placeholders().mask(text) == text


def test_a_count_is_not_part_of_the_number_before_it():
    assert Placeholders().mask("I got 70311 10 days ago") == "I got <id_1> 10 days ago"


def test_numbers_follow_first_appearance_however_a_detail_is_written():
    placeholders = Placeholders()
    context = ["Orders #4471 and 88120, on 415-555-0142.", "Is https://x.example/t/88120 yours?"]
    assert [*map(placeholders.mask, [*context, "I rang (415) 555 0142 about 99001."])] == [
        "Orders #<id_1> and <id_2>, on <phone_1>.",
        "Is https://x.example/t/<id_2> yours?",
        "I rang <phone_1> about <id_3>.",
    ]
    values = placeholders.values(context)
    assert fill("<id_2> ships; we ring <phone_1>.", values) == "88120 ships; we ring 415-555-0142."
    assert fill("It is 88120.", values) == "It is 88120."
    for reply in ["See <id_3>.", "Mail <email_1>.", "Mail a@b.example.", "It is 99001.", "<id_"]:
        assert fill(reply, values) is None


def test_details_that_join_into_a_new_one_are_not_given():
    assert fill("<id_1>@mail.example", {"<id_1>": "70311"}) is None


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("019aZ@.-+#() ", max_size=30))
def test_a_masked_turn_can_be_filled_from_itself(text):
    placeholders = Placeholders()
    masked = placeholders.mask(text)
    filled = fill(masked, placeholders.values([text]))
    assert filled is not None and Placeholders().mask(filled) == masked
