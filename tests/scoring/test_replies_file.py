import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_latent.errors import UserError
from dialog_latent.scoring.exchange import CONDITIONS, Exchange
from dialog_latent.scoring.replies_file import read_replies

GOOD = {"context": "Hi.", "references": ["Hello."], "responses": ["Hey.", ""]}
quick = settings(derandomize=True, deadline=None, max_examples=80)
texts = st.lists(st.text(max_size=8), min_size=1, max_size=3)
said = st.lists(st.text(max_size=8).filter(str.strip), max_size=3)
conditions = st.dictionaries(st.sampled_from(CONDITIONS), texts, max_size=2)
anything = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["reference", "responses", "cleaning"]), inner)
    ),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("replies") / "replies.jsonl"

    def read_lines(*lines):
        encoded = [
            x if isinstance(x, bytes) else json.dumps(x, ensure_ascii=False).encode() for x in lines
        ]
        path.write_bytes(b"\n".join(encoded))
        return read_replies(path)

    return read_lines


@quick
@given(st.lists(st.builds(Exchange, texts, said, texts, conditions), min_size=1, max_size=3))
def test_any_text_is_read_back(read, exchanges):
    assert read(*(each.to_json() for each in exchanges)).exchanges == exchanges


@quick
@given(st.sampled_from([*GOOD, "settings", "latents"]), anything)
def test_any_value_is_read_or_refused(read, key, value):
    with contextlib.suppress(UserError):
        read(GOOD, {**GOOD, key: value})


def test_byte_order_mark_blank_lines_and_windows_line_ends(read):
    result = read(b"\xef\xbb\xbf" + json.dumps(GOOD).encode() + b"\r", b"\r", GOOD)
    assert result.exchanges == [Exchange(["Hi."], ["Hello."], ["Hey.", ""])] * 2


def test_settings_and_latents(read):
    latents = {"reference": [1, 2], "responses": [[3, 4]]}
    result = read(
        {**GOOD, "settings": {"cleaning": "paper", "seed": 1}, "latents": latents},
        {**GOOD, "settings": {"cleaning": "paper", "seed": 2}},
    )
    assert result.settings == {"cleaning": "paper", "seed": "mixed"}
    assert [codes.tolist() for codes in result.latents] == [[[1, 2], [3, 4]]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"context": ', "not valid JSON"),
        (b'{"context": "caf\xe9"}', "not UTF-8"),
        (json.dumps({**GOOD, "responses": ["\ud83d"]}).encode(), "surrogate"),
        ([GOOD], "one JSON object"),
        ({"context": "a", "references": "b", "response": "c"}, 'no "responses" among'),
        ({**GOOD, "responses": ["a", None]}, "list of strings"),
        ({"context": "a", "Reference": "b", "responses": "c"}, 'no "references", but "Reference"'),
        ({"query": "a", "responses": "c"}, 'no "context", but "query"'),
        (b"Hello there.", "--responses"),
        ({**GOOD, "settings": {"cleaning": "tidy"}}, "unknown cleaning"),
        ({**GOOD, "latents": {"reference": [1], "responses": [[1, 2]]}}, '"latents"'),
    ],
)
def test_a_malformed_line_is_named_by_number(read, line, cause):
    with pytest.raises(UserError, match=rf"replies\.jsonl, line 3: .*{cause}"):
        read(GOOD, b"", line)


def test_an_empty_file_is_refused(read):
    with pytest.raises(UserError, match="empty"):
        read()
