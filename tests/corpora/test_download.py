import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from dialog_latent.corpora.corpus import read_split
from dialog_latent.corpora.download import DOWNLOADS, Download
from dialog_latent.errors import UserError

CONTENT = b"Tea ? __eou__ Yes . __eou__\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def offer(tmp_path, write, monkeypatch):
    """Points the DailyDialog download at a loopback server."""
    write("served/data.txt", CONTENT)
    monkeypatch.setenv("DIALOG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield lambda name, sha256: monkeypatch.setitem(
            DOWNLOADS,
            "dailydialog",
            [Download(f"http://127.0.0.1:{server.server_port}/{name}", sha256)],
        )
        server.shutdown()


def test_download_is_cached_and_a_damaged_copy_replaced(offer, write, tmp_path):
    offer("data.txt", SHA256)
    dialogs = read_split("dailydialog", None, None)
    write("cache/dailydialog/data.txt", CONTENT[:9])
    assert read_split("dailydialog", None, None) == dialogs
    (tmp_path / "served" / "data.txt").unlink()
    assert read_split("dailydialog", None, None) == dialogs


@pytest.mark.parametrize(
    ("name", "sha256", "cause"),
    [("data.txt", "0" * 64, "wrong checksum"), ("absent.txt", SHA256, "HTTPError")],
)
def test_failure_says_how_to_pass_a_local_copy(offer, tmp_path, name, sha256, cause):
    offer(name, sha256)
    with pytest.raises(UserError, match=f"(?s){cause}.*DIALOG_DATA"):
        read_split("dailydialog", None, "train")
    assert not list(tmp_path.glob("cache/dailydialog/*"))
