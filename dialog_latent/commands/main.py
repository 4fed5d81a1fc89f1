"""The `dialog-latent` console script: AllenNLP's command line plus the plugin's commands.

Each of the plugin's commands is a module here with `add_arguments(parser)` and `run(args)`. Only
the chosen one is imported, so that commands which need no model do not wait for AllenNLP.
"""

import argparse
import importlib
import sys

from dialog_latent.errors import UserError
from dialog_latent.version import __version__

COMMANDS = {
    "inspect": "show what a corpus holds and how its splits overlap",
    "score": "compute every metric for any system's replies",
    "report": "compare runs in a table and an HTML page",
    "rate": "make blind rating sheets, and summarise them",
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="dialog-latent")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv[:1] == [name]:
            module = importlib.import_module(f"dialog_latent.commands.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    try:
        args.run(args)
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0
