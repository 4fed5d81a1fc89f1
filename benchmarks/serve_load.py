"""Puts `dialog-latent serve` under load, and fails unless it stays correct.

    python benchmarks/serve_load.py ARCHIVE [--requests 2000] [--clients 16]

It starts its own server on loopback, and reads the server's memory with `ps`.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple

TURNS = (
    "Hello, how are you today?",
    "Would you like something to drink?",
    "How much is this jacket?",
    "I missed the train again, and my boss was not happy about it.",
    "What are you doing this weekend?",
    "Could you tell me the way to the station?",
    "Thanks.",
)
DISTINCT_REQUESTS = 50
ROUNDS = 5
"""Memory is read after each. The first is when buffers reach their size."""
MAX_GROWTH_MB = 20


class Answer(NamedTuple):
    body: bytes | None
    """None after any error."""
    seconds: float


@contextmanager
def server(archive: str) -> Iterator[tuple[int, int]]:
    """The process id and port of a new server."""
    command = [sys.executable, "-m", "dialog_latent", "serve", archive, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            if not (address := re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())):
                sys.exit("the server did not start")
            yield process.pid, int(address[1])
        finally:
            process.terminate()


def client(port: int, requests: list[str]) -> list[Answer]:
    """Sends each request as soon as the last is answered, on one connection."""
    answers = []
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        for request in requests:
            start, body = time.perf_counter(), None
            try:
                connection.request(
                    "POST", "/api/reply", request, {"Content-Type": "application/json"}
                )
                response = connection.getresponse()
                content = response.read()
                body = content if response.status == 200 else None
            except (OSError, HTTPException):
                connection.close()
            answers.append(Answer(body, time.perf_counter() - start))
    return answers


def under_load(port: int, requests: list[str], clients: int) -> list[tuple[str, Answer]]:
    shares = [requests[start::clients] for start in range(clients)]
    with ThreadPoolExecutor(clients) as pool:
        answered = pool.map(lambda share: zip(share, client(port, share), strict=True), shares)
        return [pair for pairs in answered for pair in pairs]


def memory_mb(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


def latency(answers: list[Answer]) -> str:
    cuts = statistics.quantiles(
        [1000 * each.seconds for each in answers], n=100, method="inclusive"
    )
    return f"median {cuts[49]:.1f} ms, p95 {cuts[94]:.1f} ms, p99 {cuts[98]:.1f} ms"


def main() -> int:
    parser = argparse.ArgumentParser(description="Load test of dialog-latent serve.")
    parser.add_argument("archive")
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--clients", type=int, default=16)
    args = parser.parse_args()
    if not 1 <= args.clients <= args.requests // ROUNDS:
        parser.error(f"give at least one client, and {ROUNDS} requests for each")
    draw = random.Random(0)
    distinct = [
        json.dumps({"context": draw.sample(TURNS, draw.randint(1, 4)), "seed": seed})
        for seed in range(DISTINCT_REQUESTS)
    ]
    requests = draw.choices(distinct, k=args.requests)

    with server(args.archive) as (pid, port):
        expected = dict(zip(distinct, client(port, distinct), strict=True))
        alone = client(port, distinct)
        loaded, memory, seconds = [], [], 0.0
        for number in range(ROUNDS):
            start = time.perf_counter()
            loaded += under_load(port, requests[number::ROUNDS], args.clients)
            seconds += time.perf_counter() - start
            memory.append(memory_mb(pid))

    answers = [answer for _, answer in loaded]
    errors = sum(each.body is None for each in [*expected.values(), *alone, *answers])
    changed = sum(each.body not in (None, expected[request].body) for request, each in loaded)
    growth = max(memory) - memory[0]
    print(f"{os.cpu_count()} CPUs, shared by the server and its clients")
    print(f"1 client: {latency(alone)}")
    print(f"{args.clients} clients: {latency(answers)}; {len(answers) / seconds:.1f} requests/s")
    print(f"{len(answers):,} requests: {errors} errors, {changed} seeded answers changed")
    print(f"Memory after each round: {', '.join(f'{mb:.0f}' for mb in memory)} MB ({growth:+.1f})")
    passed = not errors and not changed and growth <= MAX_GROWTH_MB
    print("Passed" if passed else "FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
