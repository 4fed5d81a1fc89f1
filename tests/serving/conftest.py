import json
import shutil
import socket
import threading
from pathlib import Path

import pytest

from tests.browser import Browser, chromium

ARCHIVES = Path(__file__).parents[2] / "fixtures" / "format1" / "archives"


@pytest.fixture(scope="session")
def cgan_archive():
    return ARCHIVES / "cgan.tar.gz"


@pytest.fixture(scope="session")
def vae_archive():
    return ARCHIVES / "vae.tar.gz"


@pytest.fixture(scope="session")
def worker(cgan_archive, vae_archive, tmp_path_factory):
    """Serves `first` and `first-2`, which reply, and `vae`."""
    import dialog_latent.plugin  # noqa: F401
    from dialog_latent.serving.worker import Worker

    folder = tmp_path_factory.mktemp("first", numbered=False)
    shutil.copy(cgan_archive, folder / "model.tar.gz")
    shutil.copy(vae_archive, folder / "vae.tar.gz")
    with Worker([folder, folder / "model.tar.gz", folder / "vae.tar.gz"], -1) as worker:
        yield worker


@pytest.fixture(scope="session")
def address(worker):
    pytest.importorskip("fastapi")
    pytest.importorskip("uvicorn")
    from dialog_latent.serving.server import create_server

    server = create_server(worker)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium"), kind=ChatBrowser) as browser:
        yield browser


class ChatBrowser(Browser):
    def say(self, text):
        self.act(f"$('#message').value = {json.dumps(text)}; $('#send').click()")
