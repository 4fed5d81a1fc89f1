"""`dialog-latent chat`: a conversation with a model, in the terminal."""

import argparse
import importlib
import io
import random
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from dialog_latent import load
from dialog_latent.commands.quiet import silence_libraries
from dialog_latent.errors import UserError

_HELP = """\
/more          show all the candidates for the last reply
/pick N        make candidate N the last reply
/seed [N]      answer again with this seed, or a random one
/diversity X   answer again with more or less noise; 1 is what training saw
/history       show the conversation
/reset         forget the conversation
/quit          leave, as does Ctrl-D"""
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("archive", type=Path, metavar="ARCHIVE", help="a model.tar.gz, or its run folder")
    add("--seed", type=int, help="the same seed and conversation give the same replies")
    add("--diversity", type=float, metavar="X", help="scales the noise that makes replies differ")
    add("--num-responses", type=int, metavar="N", help="candidates for each reply")
    add("--cuda-device", type=int, metavar="N", help="-1 for the CPU (default: a GPU, if any)")


def run(args: argparse.Namespace) -> None:
    silence_libraries()
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    at_terminal = sys.stdin.isatty()
    if at_terminal:
        print("Loading...", flush=True)
        with suppress(ImportError):
            importlib.import_module("readline")  # Gives input() editing keys and a history.
    predictor = load(args.archive, args.cuda_device)
    if not hasattr(predictor, "reply"):
        raise UserError(f"{args.archive} is a sentence VAE, which cannot reply: give stage 2's")
    chat = Chat(predictor)
    chat.set_options(seed=args.seed, diversity=args.diversity, num_responses=args.num_responses)
    if at_terminal:
        print("Say something, or type /help.")
    try:
        while (line := input("you> " if at_terminal else "").strip()) not in ("/quit", "/exit"):
            try:
                if line:
                    print(_CONTROLS.sub("", chat.answer(line)), flush=True)
            except UserError as error:
                print(f"error: {error}", file=sys.stderr)
    except (EOFError, KeyboardInterrupt):
        if at_terminal:
            print()


class Chat:
    """One conversation. The methods return what to show."""

    def __init__(self, predictor: Any) -> None:
        self._predictor = predictor
        self._options: dict[str, Any] = {}
        self._turns: list[str] = []
        self._candidates: list[str] = []

    def set_options(self, **options: Any) -> None:
        self._predictor.check({"context": "Hello.", **options})
        self._options |= options

    def answer(self, line: str) -> str:
        if not line.startswith("/"):
            return self._reply([*self._turns, line])
        match line.split():
            case ["/more"]:
                return self._more()
            case ["/pick", number]:
                return self._pick(_number(number, int))
            case ["/seed"]:
                return self._change("seed", random.randrange(100_000))
            case ["/seed", number]:
                return self._change("seed", _number(number, int))
            case ["/diversity", number]:
                return self._change("diversity", _number(number, float))
            case ["/history"]:
                turns = [f"{('you', 'bot')[n % 2]}> {turn}" for n, turn in enumerate(self._turns)]
                return "\n".join(turns) or "Nothing has been said."
            case ["/reset"]:
                self._turns, self._candidates = [], []
                return "New conversation."
        return _HELP

    def _reply(self, context: list[str]) -> str:
        candidates = self._predictor.reply(context, **self._options)
        if not candidates:
            raise UserError(
                "every reply needs an e-mail address, phone number or identifier that the "
                "conversation lacks: give it, or say something else"
            )
        self._candidates, self._turns = candidates, [*context, candidates[0]]
        return f"bot> {self._turns[-1]}"

    def _more(self) -> str:
        self._need_a_reply()
        return "\n".join(f"{number:4} {text}" for number, text in enumerate(self._candidates, 1))

    def _pick(self, number: int) -> str:
        self._need_a_reply()
        if not 1 <= number <= len(self._candidates):
            raise UserError(f"pick a candidate from 1 to {len(self._candidates)}")
        self._turns[-1] = self._candidates[number - 1]
        return f"bot> {self._turns[-1]}"

    def _change(self, name: str, value: float) -> str:
        self.set_options(**{name: value})
        again = f"\n{self._reply(self._turns[:-1])}" if self._turns else ""
        return f"The {name} is {value}.{again}"

    def _need_a_reply(self) -> None:
        if not self._candidates:
            raise UserError("there is no reply yet: say something first")


def _number(text: str, kind: type) -> Any:
    try:
        return kind(text)
    except ValueError:
        raise UserError(f"{text!r:.40} is not a {'whole ' * (kind is int)}number") from None
