"""What is rated, and the key that says which system wrote it."""

import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dialog_latent.errors import UserError
from dialog_latent.files import read_json, write_json
from dialog_latent.scoring.exchange import Exchange


class Item(NamedTuple):
    context: tuple[str, ...]
    reply: str
    systems: tuple[str, ...]
    """Systems that gave the same reply share one item, and so its ratings."""


Key = dict[str, Item]
"""By the code that stands for the item on a sheet."""


def choose_items(
    systems: Mapping[str, Sequence[Exchange]],
    count: int,
    seed: int,
    respell: Callable[[str], str] = str,
    max_turns: int | None = None,
) -> Key:
    """Each system's first reply to at most `count` random contexts that all of them answer."""
    replies = {
        name: {tuple(each.context): next(iter(each.responses), "") for each in reversed(exchanges)}
        for name, exchanges in systems.items()
    }
    shared = sorted(set.intersection(*map(set, replies.values())))
    shared = [context for context in shared if 0 < len(context) <= (max_turns or len(context))]
    if not shared:
        short = f" of at most {max_turns} turns" if max_turns else ""
        raise UserError(f"{', '.join(systems)}: no context{short} is in all of these")
    key = {}
    for context in random.Random(seed).sample(shared, min(count, len(shared))):
        authors = defaultdict(list)
        for name, answers in replies.items():
            authors[respell(answers[context])].append(name)
        for reply, names in authors.items():
            key[_code(context, reply)] = Item(context, reply, tuple(names))
    return key


def human_replies(exchanges: Sequence[Exchange]) -> list[Exchange]:
    return [each._replace(responses=each.references) for each in exchanges if each.references]


def save_key(key: Key, path: Path) -> None:
    write_json(path, {code: item._asdict() for code, item in key.items()})


def load_key(path: Path) -> Key:
    if not path.is_file():
        raise UserError(f"{path}: no such file; give the folder that `rate make` wrote")
    try:
        return {
            code: Item(tuple(item["context"]), item["reply"], tuple(item["systems"]))
            for code, item in read_json(path).items()
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path}: not a key that `rate make` wrote") from error


def _code(context: Sequence[str], reply: str) -> str:
    """Depends only on what the rater sees. The letter keeps it from being read as a number."""
    return "x" + hashlib.sha256(json.dumps([context, reply]).encode()).hexdigest()[:12]
