"""Timing a command or a function in a process of its own."""

import argparse
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

_CPU_TIME = "BENCHMARK_CPU_TIME"


def clock() -> float:
    return time.process_time() if os.environ.get(_CPU_TIME) else time.perf_counter()


def add_clock_option(parser: argparse.ArgumentParser) -> None:
    """The choice goes into the environment, for the processes that are timed to see."""

    class UseCpuTime(argparse.Action):
        def __call__(self, *_: Any) -> None:
            os.environ[_CPU_TIME] = "1"

    advice = "count CPU seconds, for a busy machine; set OMP_NUM_THREADS=1 with it"
    parser.add_argument("--cpu-time", action=UseCpuTime, nargs=0, help=advice)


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
    started = clock()
    output = function(*arguments)
    return clock() - started, output
