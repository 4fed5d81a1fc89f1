"""Clients that stall or hang up cost the others nothing. Each wait here is only a backstop."""

import json
import queue
import socket
import threading
from contextlib import ExitStack, suppress
from http.client import HTTPResponse

import pytest

from dialog_latent.serving import limits

BACKSTOP = 60


def request(body):
    content = json.dumps(body).encode()
    head = "POST /api/reply HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content


HELLO = request({"context": "Hello.", "num_responses": 1})
STALLS = {"silent": b"", "half the headers": HELLO[:30], "half the body": HELLO[:-5]}


def status(client):
    with HTTPResponse(client) as response:
        response.begin()
        response.read()
        return response.status


def is_closed(client):
    with suppress(ConnectionError):
        return client.recv(1) == b""
    return True


@pytest.fixture
def send(address):
    """Connects to the test's own server, sends some bytes and returns the open socket."""
    port = int(address.rpartition(":")[2])
    with ExitStack() as stack:

        def connect(data):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", port), BACKSTOP))
            client.sendall(data)
            return client

        yield connect


@pytest.fixture
def busy(worker):
    """Keeps the models' thread busy until the event is set."""
    free = threading.Event()
    worker._thread.submit(free.wait, 2 * BACKSTOP)
    yield free
    free.set()


@pytest.fixture
def queued(send, worker, monkeypatch):
    """Sends a request, and returns its socket and its work once that is in the queue."""
    works, submit = queue.Queue(), worker.submit

    def watched(*arguments):
        works.put(work := submit(*arguments))
        return work

    monkeypatch.setattr(worker, "submit", watched)
    return lambda data: (send(data), works.get(timeout=BACKSTOP))


def test_a_refusal_does_not_wait_for_the_model(send, busy):
    assert status(send(request({"context": "Hi", "num_responses": 51}))) == 400
    assert status(send(request({"context": []}))) == 400
    assert status(send(request({"context": "a" * limits.MAX_BYTES})[:200])) == 413


def test_a_full_queue_is_refused(send, busy, queued, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CONNECTIONS", 3)
    waiting = [queued(HELLO)[0] for _ in range(3)]
    assert status(send(HELLO)) == 503
    busy.set()
    assert list(map(status, waiting)) == [200] * 3


def test_abandoned_requests_leave_the_queue(busy, queued):
    (*leaving, staying), works = zip(*(queued(HELLO) for _ in range(7)), strict=True)
    ended = queue.Queue()
    for work in works:
        work.add_done_callback(ended.put)
    for client in leaving:
        client.close()
    assert all(ended.get(timeout=BACKSTOP).cancelled() for _ in leaving)
    busy.set()
    assert status(staying) == 200


@pytest.mark.parametrize("stall", STALLS)
def test_stalled_clients_make_room(send, monkeypatch, stall):
    monkeypatch.setattr(limits, "CLIENT_SECONDS", 2 * BACKSTOP)
    stalled = [send(STALLS[stall]) for _ in range(limits.MAX_CONNECTIONS + 20)]
    assert status(send(HELLO)) == 200
    assert is_closed(stalled[0])


def test_stalled_clients_are_dropped_and_one_that_awaits_the_model_is_not(send, busy, monkeypatch):
    monkeypatch.setattr(limits, "CLIENT_SECONDS", 1)
    waiting = send(HELLO)
    stalled = [send(data) for data in STALLS.values()]
    assert all(map(is_closed, stalled))
    busy.set()
    assert status(waiting) == 200
    waiting.sendall(STALLS["half the headers"])
    assert is_closed(waiting)


def test_a_trickle_does_not_put_off_the_deadline(send, monkeypatch):
    monkeypatch.setattr(limits, "CLIENT_SECONDS", 0.3)
    client = send(request({"context": "a" * 900})[:-800])
    with pytest.raises(ConnectionError):
        for _ in range(700):
            client.sendall(b"a")
            threading.Event().wait(0.05)
