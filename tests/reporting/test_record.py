import json

import pytest

from dialog_latent.errors import UserError
from dialog_latent.reporting.record import Record

RECORD = Record("é", "data:1", {"asl": 2.5}, {"asl": [2, 3]}, curves={"training_loss": [[0, 1.5]]})


def test_round_trip(tmp_path):
    RECORD.save(tmp_path / "record.json")
    assert Record.load(tmp_path / "record.json") == RECORD


def test_a_librarys_message_is_left_out(tmp_path):
    missing = {"relevance": f"cannot load encoder: no config in {tmp_path}"}
    Record("run", "", {}, missing=missing).save(tmp_path / "record.json")
    assert Record.load(tmp_path / "record.json").missing == {"relevance": "cannot load encoder"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": None}, "not a record"),
        ({"name": None}, '"name"'),
        ({"metrics": {"asl": "2.5"}}, '"metrics"'),
        ({"metrics": {"asl": float("nan")}}, '"metrics"'),
        ({"floors": {"constant": [1]}}, '"floors"'),
        ({"intervals": {"asl": [1]}}, "pairs"),
    ],
)
def test_a_damaged_record_is_refused(tmp_path, change, message):
    path = tmp_path / "record.json"
    RECORD.save(path)
    path.write_text(json.dumps({**json.loads(path.read_text()), **change}))
    with pytest.raises(UserError, match=message):
        Record.load(path)
