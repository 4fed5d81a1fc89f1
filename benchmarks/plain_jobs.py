"""The plain baseline's side of each row. Each job returns its seconds for the whole corpus.

A job does every `stride`th batch of its length-sorted work, and scales the time by tokens.
"""

import math
import random
import statistics
from collections.abc import Callable, Sequence
from typing import Any

import plain
import torch
from timing import timed

from dialog_latent.corpora.corpus import load_corpus
from dialog_latent.corpora.dialog import pairs, utterances
from dialog_latent.hardware import tune_memory
from dialog_latent.text.cleaning import get_cleaning

tokenize = get_cleaning("paper").tokenize


class Setup:
    def __init__(self, data: str) -> None:
        torch.manual_seed(0)
        self.splits = load_corpus("dailydialog", data).splits
        words = dict.fromkeys(
            w for text in utterances(self.splits["train"]) for w in tokenize(text)
        )
        self.words = ["<pad>", "<unk>", "<s>", "</s>", *words]
        self._ids = {word: number for number, word in enumerate(self.words)}
        self.vae = plain.Vae(len(self.words))
        self.generator = plain.perceptron(plain.LATENT, plain.LATENT).eval()

    def ids(self, text: str) -> list[int]:
        return [self._ids.get(word, plain.UNKNOWN) for word in tokenize(text)]

    def reply(self, queries: Sequence[str]) -> list[str]:
        rows = plain.reply(self.vae, self.generator, [self.ids(query) for query in queries])
        return [" ".join(self.words[number] for number in row) for row in rows]


def _sampled(
    work: Callable[[list], Any], items: list, length: Callable[[Any], int], stride: int
) -> tuple[float, Any]:
    items = sorted(items, key=length)
    batches = [items[start : start + plain.BATCH] for start in range(0, len(items), plain.BATCH)]
    # The middle batch of each equal part. One of the very longest would count for far too much.
    parts = math.ceil(len(batches) / stride)
    chosen = [batches[int((part + 0.5) * len(batches) / parts)] for part in range(parts)]
    random.Random(0).shuffle(chosen)
    seconds, output = timed(work, chosen)
    done = sum(length(item) + 1 for batch in chosen for item in batch)
    return seconds * sum(length(item) + 1 for item in items) / done, output


def vae_epoch(data: str, stride: int, our_allocator: bool) -> tuple[float, float]:
    if our_allocator:
        tune_memory()
    setup = Setup(data)
    train, validation = (
        [setup.ids(text) for text in utterances(setup.splits[split])]
        for split in ("train", "validation")
    )
    typical = sorted(train, key=len)[len(train) // 2 :][: plain.BATCH]
    plain.train_vae(plain.Vae(len(setup.words)), [typical])  # Warms up.
    training, _ = _sampled(lambda part: plain.train_vae(setup.vae, part), train, len, stride)
    validating, loss = _sampled(
        lambda part: plain.validate_vae(setup.vae, part), validation, len, stride
    )
    return training + validating, loss


def gan_epoch(data: str, stride: int) -> tuple[float, None]:
    setup = Setup(data)
    found = [
        (setup.ids(pair.context[0].text), setup.ids(pair.references[0].text))
        for pair in pairs(setup.splits["train"])
    ]
    return _sampled(
        lambda part: plain.train_gan(setup.vae, part), found, lambda p: sum(map(len, p)), stride
    )


def many_replies(data: str, queries: list[str], stride: int) -> tuple[float, None]:
    """Its time does not depend on the weights, since it always decodes 30 steps."""
    setup = Setup(data)
    batches = [
        queries[start : start + plain.BATCH] for start in range(0, len(queries), plain.BATCH)
    ]
    chosen = batches[::stride]
    seconds, _ = timed(lambda: [setup.reply(batch) for batch in chosen])
    return seconds * len(queries) / sum(map(len, chosen)), None


def one_context(data: str, queries: list[str]) -> tuple[float, None]:
    setup = Setup(data)
    return statistics.median(timed(setup.reply, [query])[0] for query in queries), None


def scores(lines: list[dict]) -> tuple[float, dict[str, float]]:
    def work() -> dict[str, float]:
        references = [tokenize(line["references"][0]) for line in lines]
        return plain.score(references, [list(map(tokenize, line["responses"])) for line in lines])

    return timed(work)
