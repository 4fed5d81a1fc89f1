import pytest

from dialog_latent.corpora.tables import read_table
from dialog_latent.errors import UserError


def test_rows_as_a_spreadsheet_saves_them(write):
    text = '\ufeffRatings\r\n\r\nItem ID;Score;Note\r\n007; 4 ;"a\r\nb"\r\n;;\r\nNA\r\n'
    assert list(read_table(write("a.csv", text), "item_id", "score")) == [
        (4, {"item_id": "007", "score": "4", "note": "a\nb"}),
        (7, {"item_id": "NA", "score": "", "note": ""}),
    ]


def test_missing_column_or_file(write, tmp_path):
    with pytest.raises(UserError, match="no header row with the columns item, score"):
        read_table(write("a.csv", "item,note\n1,x\n"), "item", "score")
    with pytest.raises(UserError, match="no such file"):
        read_table(tmp_path / "absent.csv", "item")
