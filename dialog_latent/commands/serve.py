"""`dialog-latent serve`: a web page and a JSON API, for this machine only."""

import argparse
import importlib.util
import socket
import sys
from contextlib import suppress
from pathlib import Path

from dialog_latent.commands.quiet import silence_libraries
from dialog_latent.errors import UserError
from dialog_latent.installation import load_plugin

_LOOPBACK = "127.0.0.1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("archives", nargs="+", type=Path, metavar="ARCHIVE", help="a model.tar.gz, or its folder")
    add("--port", type=int, default=8000, help="0 for any free one (default: 8000)")
    add("--cuda-device", type=int, metavar="N", help="-1 for the CPU (default: a GPU, if any)")


def run(args: argparse.Namespace) -> None:
    silence_libraries()
    if not all(map(importlib.util.find_spec, ("fastapi", "uvicorn"))):
        raise UserError(
            f"serve needs its extra; run: {sys.executable} -m pip install fastapi uvicorn"
        )
    with _listen(args.port) as listener:
        print("Loading...", file=sys.stderr)
        load_plugin()
        from dialog_latent.serving.server import create_server
        from dialog_latent.serving.worker import Worker

        with Worker(args.archives, args.cuda_device) as worker, suppress(KeyboardInterrupt):
            address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}"
            print(f"Serving {', '.join(worker.models)} at {address} (Ctrl-C stops it)", flush=True)
            create_server(worker).run([listener])


def _listen(port: int) -> socket.socket:
    """Takes the port before the slow work of loading starts."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise UserError(f"cannot use port {port}: {error}; choose another with --port") from None
    # Otherwise a response's body waits for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
