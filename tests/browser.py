"""Headless Chromium for the tests of pages."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import closing, contextmanager

import pytest

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-pipe",
]


@contextmanager
def chromium(profile, kind=None):
    """A running `Browser`, or `kind` of one. Without Chromium, tests skip, but fail in CI."""
    if not shutil.which("chromium"):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("chromium is not on PATH")
    with closing((kind or Browser)(profile)) as browser:
        yield browser


class Browser:
    """Driven through the DevTools protocol, on descriptors 3 and 4."""

    def __init__(self, profile):
        flags = [*FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:  # Chromium's sandbox does not start for root.
            flags.append("--no-sandbox")
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(120)
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&0 >/dev/null 2>&1', "sh", *flags]
        with theirs:
            self._process = subprocess.Popen(command, stdin=theirs)
        self._buffer, self._count, self._tab = b"", 0, {}
        self.events = []

    def open(self, address):
        """Moves to a new tab, once the page has loaded and is not busy."""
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

    def resize(self, width, height, mobile=False):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": mobile}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def value(self, expression):
        answer = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def act(self, statements):
        """Runs JavaScript, in which `$` finds an element, then waits while the body is busy."""
        self.value(
            f"(async () => {{ const $ = (s) => document.querySelector(s); {statements};"
            "do await new Promise((wake) => setTimeout(wake, 10));"
            "while (document.body.ariaBusy === 'true') })()"
        )

    def each(self, selector, expression):
        """The value of `expression` for `each` element that matches."""
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.value(f"[...{found}].map((each) => {expression})")

    def texts(self, selector):
        return self.each(selector, "each.textContent")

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
