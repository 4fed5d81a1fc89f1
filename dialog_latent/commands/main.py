"""The `dialog-latent` console script: AllenNLP's command line plus the plugin's commands.

Each of the plugin's commands is a module here with `add_arguments(parser)` and `run(args)`. Only
the chosen one is imported, so that commands which need no model do not wait for AllenNLP.
"""

import argparse
import importlib
import io
import os
import sys

from dialog_latent.errors import UserError
from dialog_latent.installation import include_packages
from dialog_latent.version import __version__

COMMANDS = {
    "fit": "train a model on a corpus, evaluate it and show replies",
    "compare": "train several systems on one split, with several seeds, and compare them",
    "inspect": "show what a corpus holds and how its splits overlap",
    "score": "compute every metric for any system's replies",
    "judge": "fit the coherence judge to a corpus of your own",
    "report": "compare runs in a table and an HTML page",
    "rate": "make blind rating sheets, and summarise them",
    "chat": "talk to a model in the terminal",
    "serve": "serve models on a local web page, with a JSON API",
}
ALLENNLP_COMMANDS = {
    "train": "train a config, given as a file or a packaged name such as paper/vae",
    "evaluate": "score an archive on held-out data",
    "predict": "answer each line of a JSON Lines file",
    "find-lr": "plot a config's loss against its learning rate",
    "diff": "show which weights differ between two archives",
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if argv and argv[0] not in COMMANDS and not argv[0].startswith("-"):
            importlib.import_module("dialog_latent.commands.allennlp_commands").run(argv)
        else:
            args = _parser(argv).parse_args(argv)
            include_packages(args.include_package)
            args.run(args)
    except BrokenPipeError:  # As in `inspect --dump | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    return 0


def _parser(argv: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="dialog-latent")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in (COMMANDS | ALLENNLP_COMMANDS).items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv[:1] == [name]:
            module = importlib.import_module(f"dialog_latent.commands.{name}")
            module.add_arguments(subparser)
            subparser.add_argument(
                "--include-package",
                action="append",
                default=[],
                metavar="PACKAGE",
                help="your own package, to register its components; may be repeated",
            )
            subparser.set_defaults(run=module.run)
    return parser
