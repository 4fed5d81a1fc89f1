"""Timing a command or a function in a process of its own."""

import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Timing(NamedTuple):
    seconds: float
    peak_gb: float
    output: Any = None


def run_command(arguments: Sequence[Any], **variables: Any) -> Timing:
    """Runs `dialog-latent` with these DIALOG_* variables. The output is what it printed."""
    added = {f"DIALOG_{name.upper()}": str(value) for name, value in variables.items()}
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "dialog_latent", *map(str, arguments)],
        env={**os.environ, **added},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed:\n{output[-2000:]}")
    return Timing(time.perf_counter() - started, usage.ru_maxrss / 2**20, output)


def run_apart(function: Callable[..., tuple[float, Any]], *arguments: Any) -> Timing:
    """Calls a function that returns its own seconds and output."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_with_peak, (function, *arguments))


def _with_peak(function: Callable[..., tuple[float, Any]], *arguments: Any) -> Timing:
    seconds, output = function(*arguments)
    return Timing(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, output)


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    output = function(*arguments)
    return time.perf_counter() - started, output
