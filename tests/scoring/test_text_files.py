import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_latent.errors import UserError
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.text_files import read_text_files


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")

    def read_texts(responses, references=None, contexts=None):
        def write(name, text):
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
            return folder / name

        return read_text_files(
            [write("hyp.txt", responses)],
            [write("ref.txt", references)] if references else [],
            write("src.txt", contexts) if contexts else None,
        ).exchanges

    return read_texts


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    st.lists(st.sampled_from(["", "a", "é b", "茶"]), min_size=1, max_size=4),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 3),
)
def test_lines_stay_beside_each_other(read, replies, end, last_ends):
    references = [f"r\u2028{number}" for number in range(len(replies))]
    exchanges = read("\ufeff" + end.join(replies) + end * last_ends, "\n".join(references))
    assert exchanges == [Exchange([], [a], [b]) for a, b in zip(references, replies, strict=True)]


@pytest.mark.parametrize("mark", [" __eou__ ", "\t", " EOS ", "<|endoftext|>", " ||| ", " </s> "])
def test_marks_part_turns_and_references(read, mark):
    (exchange,) = read("<s> Ye@@ s \x1b[0m. </s> <pad>", f"No.{mark}Sure.", f"Hi.{mark}Tea?{mark}")
    assert exchange == Exchange(["Hi.", "Tea?"], ["No.", "Sure."], ["Yes ."])


@pytest.mark.parametrize(
    ("responses", "references", "cause"),
    [
        ("a\nb\nc", "a\nb", r"hyp\.txt has 3 lines but .*ref\.txt has 2"),
        ("a\n", "a\nb", r"ref\.txt has 2 lines but .*hyp\.txt has 1"),
        ("H-0\t-0.3\ta", "a", "line 1: has several columns"),
        ("a\nb", "1\ta\n2\tb", "starts with a number and a tab"),
        ("a\nb".encode("utf-16"), "a\nb", "line 1: .*save it as UTF-8"),
        (b"a\ncaf\xe9", "a\nb", "line 2: not UTF-8"),
        ("\n", None, "is empty"),
    ],
)
def test_what_is_ambiguous_is_refused(read, responses, references, cause):
    with pytest.raises(UserError, match=cause):
        read(responses, references)
