"""The page of 25 systems, in a browser."""

import base64
import itertools
import json
from dataclasses import replace

import numpy as np
import pytest

from dialog_latent.reporting import output
from dialog_latent.reporting.comparison import Report
from dialog_latent.scoring import registry
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.replies_file import RepliesFile
from tests.browser import chromium
from tests.reporting.runs import judged

MARKUP = "</script><i>$x_1$ &amp;</i>"
NAMES = [MARKUP, "a_very_long_name_" * 4, *(f"baselines/model_{n}" for n in range(23))]
OVERVIEW = ".views .panel:not([hidden])"
RUNS = f"{OVERVIEW} tbody:not(.aside)"
A4_TEXT_WIDTH = round((210 - 2 * 14) / 25.4 * 96)
CUT_OFF = "each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 1"


def run(number, name):
    metrics = dict.fromkeys(registry.columns().keys() - {"coherence"}, 123.456)
    result = judged(
        name,
        np.linspace(0.1, 0.9, 30) - number / 10_000,
        metrics=metrics | {"inter_2": 0.5, "asl": number * 7 % 25},
        floors={"constant": {"coherence": 0.2, "inter_2": 0.9}, "shuffled": {"coherence": 0.1}},
        curves={"validation_loss": [[0, 2], [1, 1]]},
        lengths={"replies": [0, 3, 1]} if number < 2 else {},
        training_seconds=60,
    )
    result.record.intervals |= {key: [100, 200] for key in metrics}
    exchanges = [
        Exchange([f"Question {n}?"], [f"Answer {n}."], [f"Reply {n} (by {number})", MARKUP])
        for n in range(100, 130)
    ]
    return replace(result, replies=RepliesFile(exchanges, {}, [] if number else [np.eye(3)]))


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    output.write(Report(list(itertools.starmap(run, enumerate(NAMES)))), folder)
    return (folder / output.PAGE).as_uri()


@pytest.fixture
def page(browser, address):
    browser.open(address)
    browser.resize(1280, 800)
    yield browser
    assert not browser.seen("Runtime.exceptionThrown") and not browser.seen("Log.entryAdded")
    requests = [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")]
    assert all(url.startswith((address, "data:")) for url in requests)


def enter(page, field, value, event="input"):
    page.act(
        f"$('{field}').value = {json.dumps(value)};"
        f"$('{field}').dispatchEvent(new Event('{event}', {{bubbles: true}}))"
    )


def test_a_few_explained_columns_come_first_and_text_stays_text(page):
    headings = page.texts(f"{OVERVIEW} thead th")[1:]
    assert headings[0] == "Coherence" and len(headings) == 6
    assert page.texts(f"{OVERVIEW} dt") == headings
    assert page.texts(f"{RUNS} th") == NAMES
    assert page.texts(".verdict")[0].startswith(f"{MARKUP} leads")
    assert MARKUP in page.texts(".found li") and not page.texts("i")
    assert set(page.each(f"{RUNS} .mark", "each.parentNode.title")) == {
        "Loses to: one constant reply (0.90)",
        "",
    }


def test_sorting_is_by_value_and_keeps_the_floors_apart(page):
    lengths = f"{RUNS} td:nth-child(6)"
    page.act(f"$('{OVERVIEW} thead th:nth-child(6) button').click()")
    assert list(map(float, page.texts(lengths))) == list(range(24, -1, -1))
    page.act(f"$('{OVERVIEW} thead th:nth-child(6) button').click()")
    assert list(map(float, page.texts(lengths))) == list(range(25))


def test_headings_stay_in_view_and_every_system_has_a_shuffled_floor(page):
    shown = f"{OVERVIEW} tbody th", "each.checkVisibility() && each.textContent"
    assert f"{NAMES[-1]}, shuffled" not in page.each(*shown)
    page.act(f"$('{OVERVIEW} .title input').click(); $('{OVERVIEW} .aside').scrollIntoView()")
    assert {f"{name}, shuffled" for name in NAMES} <= set(page.each(*shown))
    tops = page.each(f"{OVERVIEW} thead th", "Math.round(each.getBoundingClientRect().top)")
    assert set(tops) == {0}


def test_any_system_can_be_the_one_tested_against(page):
    enter(page, ".tests select", NAMES[5], "change")
    assert page.texts(".tests .panel:not([hidden]) tr > :first-child") == [
        f"Difference from {NAMES[5]}",
        *(name for name in NAMES if name != NAMES[5]),
    ]


def test_every_context_can_be_found(page):
    assert page.texts(".count")[0].endswith("of 30.")
    enter(page, "[type=search]", "117 QUESTION")
    assert page.texts(".turns") == ["Question 117?"]
    enter(page, ".scope", "replies")
    assert not page.texts(".example")

    enter(page, "[type=search]", "(by")
    enter(page, ".system", "3")
    first = page.texts(".turns")
    assert set(page.texts(".answer p")) == {"Reference", NAMES[3]}
    assert set(page.texts("mark")) == {"(by"}
    page.act("$('.next').click()")
    assert page.texts(".turns") and not set(first) & set(page.texts(".turns"))


def test_plots_name_every_system_and_no_name_covers_another(page):
    images = page.each(".wide img", "each.src")
    named = []
    for image in images:
        svg = base64.b64decode(image.partition(",")[2]).decode()
        page.act(f"document.body.innerHTML = {json.dumps(svg)}")
        boxes = page.each("text", "[each.textContent, each.getBoundingClientRect().toJSON()]")
        names = [(text, box) for text, box in boxes if "_" in text]
        edges = sorted((box["top"], box["bottom"]) for _, box in names)
        assert all(above[1] <= below[0] + 1 for above, below in itertools.pairwise(edges))
        named += [text for text, _ in names]
    assert len(named) == 3 * len(NAMES)
    assert named.count(MARKUP) == named.count(NAMES[-1]) == 3


def test_on_a_phone_only_tables_scroll_sideways_and_their_headings_stay(page):
    page.resize(360, 640, mobile=True)
    page.act(f"$('.tabs label:nth-child(2)').click(); $('{OVERVIEW} .scroll').scrollTo(999, 300)")
    assert page.value("document.documentElement.scrollWidth") == 360

    def edge(selector, side):
        return page.each(f"{OVERVIEW} {selector}", f"each.getBoundingClientRect().{side}")[0]

    assert page.each(f"{OVERVIEW} .scroll", "each.scrollLeft > 0 && each.scrollTop > 0") == [True]
    assert edge("thead th:last-child", "top") == pytest.approx(edge(".scroll", "top"), abs=2)
    assert edge("tbody th", "left") == pytest.approx(edge(".scroll", "left"), abs=2)
    assert edge("tbody th", "width") < 180


def test_every_score_fits_on_a4(page):
    page.call("Emulation.setEmulatedMedia", media="print")
    page.resize(A4_TEXT_WIDTH, 1000)
    assert page.value("document.documentElement.scrollWidth") <= A4_TEXT_WIDTH
    assert not any(page.each(".scroll", CUT_OFF))
    printed = page.each(".views thead th", "each.checkVisibility() && each.textContent")
    assert {column.title for column in registry.columns().values()} <= set(printed)

    pdf = base64.b64decode(page.call("Page.printToPDF", preferCSSPageSize=True)["data"])
    assert b"/MediaBox [0 0 594.9" in pdf
