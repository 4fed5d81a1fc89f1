import json
import shutil
import socket
import subprocess
import threading
from contextlib import closing

import pytest


@pytest.fixture(scope="session")
def worker(cgan_archive, vae_archive, tmp_path_factory):
    """Serves `first` and `first-2`, which reply, and `vae`."""
    from dialog_latent.serving.worker import Worker

    folder = tmp_path_factory.mktemp("first", numbered=False)
    shutil.copy(cgan_archive, folder)
    shutil.copy(vae_archive, folder / "vae.tar.gz")
    with Worker([folder, folder / "model.tar.gz", folder / "vae.tar.gz"], -1) as worker:
        yield worker


@pytest.fixture(scope="session")
def address(worker):
    pytest.importorskip("fastapi")
    uvicorn = pytest.importorskip("uvicorn")
    from dialog_latent.serving.app import create_app

    server = uvicorn.Server(uvicorn.Config(create_app(worker), log_level="error", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with closing(Browser(tmp_path_factory.mktemp("chromium"))) as browser:
        yield browser


class Browser:
    """Headless Chromium, driven through the DevTools protocol on descriptors 3 and 4."""

    def __init__(self, profile):
        flags = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--remote-debugging-pipe",
            f"--user-data-dir={profile}",
        ]
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(120)
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&0 >/dev/null 2>&1', "sh", *flags]
        with theirs:
            self._process = subprocess.Popen(command, stdin=theirs)
        self._buffer, self._count, self._tab = b"", 0, {}
        self.events = []

    def open(self, address):
        """Moves to a new tab, once the page has started."""
        self._tab = {}
        target = self.call("Target.createTarget", url="about:blank")
        self._tab = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")
        self.events.clear()
        self.call("Page.navigate", url=address)
        while not self.seen("Page.loadEventFired"):
            self._receive()
        self.act("")

    def value(self, expression):
        answer = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def act(self, statements):
        """Runs JavaScript, then waits until the page has its answers."""
        self.value(
            f"(async () => {{ const $ = (s) => document.querySelector(s); {statements};"
            "do await new Promise((wake) => setTimeout(wake, 10));"
            "while (document.body.ariaBusy !== 'false') })()"
        )

    def say(self, text):
        self.act(f"$('#message').value = {json.dumps(text)}; $('#send').click()")

    def texts(self, selector):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.value(f"[...{found}].map((each) => each.textContent)")

    def seen(self, event):
        return [each["params"] for each in self.events if each.get("method") == event]

    def call(self, method, **params):
        self._count += 1
        message = {"id": self._count, "method": method, "params": params, **self._tab}
        self._socket.sendall(json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != self._count:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def close(self):
        self._socket.close()  # Chromium quits when its pipe closes.
        self._process.wait(60)

    def _receive(self):
        while b"\0" not in self._buffer:
            self._buffer += (chunk := self._socket.recv(1 << 20))
            assert chunk, "chromium has quit"
        message, _, self._buffer = self._buffer.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]
