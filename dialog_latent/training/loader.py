"""Batches that are cheap to make and the same after a restart."""

import math
import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from allennlp.common.util import is_distributed
from allennlp.data import DataLoader, DatasetReader, Instance, Vocabulary

from dialog_latent.dataset_readers.fields import Example
from dialog_latent.errors import UserError

_LENGTH_NOISE = 0.1
_LONG_SENTENCE = 40
_LONGEST_RUN = 16


@DataLoader.register("dialog")
class DialogLoader(DataLoader):
    """Hands over lists of ready fields, and builds no tensors.

    With `shuffle`, the order of the data and all of torch's random numbers depend only on the
    seed, the epoch, the batch and the worker. So a recovered run repeats an unbroken one exactly.

    # Parameters

    shuffle : True for training. Distributed workers then share the batches; otherwise each gets
        them all, in file order.
    group_by_length : Put sentences of about the same length into one batch. Batches of
        sentences over 40 tokens are smaller in proportion.
    group_by_dialog : Put a dialog's examples into one batch, so that they can share their turns.
    players : Give each batch to each of these in turn, so that they update one after the other.
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: str,
        batch_size: int,
        shuffle: bool = False,
        group_by_length: bool = False,
        group_by_dialog: bool = False,
        players: list[str] | None = None,
    ) -> None:
        self.created = time.monotonic()
        """Reading the data is the first thing that a run does, so its clock starts here."""
        if batch_size < 1:
            raise UserError(f"batch_size must be at least 1, not {batch_size}")
        instances = list(reader.read(data_path))
        self._rank, self._workers = 0, 1
        if shuffle and is_distributed():
            self._rank = torch.distributed.get_rank()
            self._workers = torch.distributed.get_world_size()
        if len(instances) < (2 * self._workers if shuffle else 1):
            raise UserError(f"{data_path}: {len(instances)} instances are too few")
        (self._key,) = instances[0].fields
        self.fields: list[Any] = [instance[self._key] for instance in instances]
        self._batch_size = batch_size
        self._shuffle = shuffle
        self._lengths = np.array([len(f) for f in self.fields]) if group_by_length else None
        self._dialogs = _dialog_numbers(self.fields) if group_by_dialog else None
        self._turns = [{"player": player} for player in players] if players else [{}]
        self._per_turn = 1
        self._seed = torch.initial_seed()
        self._epoch = 0
        self._is_cut_short = False
        self._cuts = self._plan_cuts()

    @property
    def turns_per_round(self) -> int:
        return len(self._turns)

    def accumulate(self, batches: int) -> None:
        """Gives each player this many batches in a row, so that no update mixes two players."""
        if not isinstance(batches, int) or batches < 1:
            raise UserError(f"num_gradient_accumulation_steps must be at least 1, not {batches!r}")
        if len(self._turns) > 1:
            self._per_turn = batches
            self._cuts = self._plan_cuts()

    def _plan_cuts(self) -> np.ndarray:
        """Where an epoch's order is cut into batches, equally many for each worker.

        No batch has a lone instance, which batch norm cannot take.
        """
        count, costs = len(self.fields), np.ones(len(self.fields))
        if self._lengths is not None:  # The longest sentences would set the peak of memory.
            most = max(1, min(self._batch_size, count / self._workers) / 8)
            costs = (np.sort(self._lengths) / _LONG_SENTENCE).clip(1, most)
        together = self._workers * self._per_turn
        if self._per_turn > 1 and count < 2 * together:
            raise UserError(f"{count} instances are too few to accumulate {together} batches")
        updates = math.ceil(costs.sum() / (self._batch_size * together))
        batches = min(updates, count // (2 * together)) * together
        return np.searchsorted(
            costs.cumsum(), costs.sum() * np.arange(1, batches) / batches, "right"
        )

    def __len__(self) -> int:
        if self._shuffle:
            return (len(self._cuts) + 1) // self._workers * len(self._turns)
        return math.ceil(len(self.fields) / self._batch_size)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        if self._shuffle:
            self._epoch += 1
            self._is_cut_short = False
            return self._shuffled(np.random.default_rng([self._seed, self._epoch]))
        starts = range(0, len(self.fields), self._batch_size)
        return ({self._key: self.fields[start : start + self._batch_size]} for start in starts)

    def _shuffled(self, random: np.random.Generator) -> Iterator[dict[str, Any]]:
        order = random.permutation(len(self.fields))
        if self._lengths is not None:
            blur = random.uniform(1 - _LENGTH_NOISE, 1 + _LENGTH_NOISE, len(order))
            order = order[np.argsort(self._lengths[order] * blur, kind="stable")]
        if self._dialogs is not None:
            order = np.argsort(order[self._dialogs], kind="stable")
        batches = np.split(order, self._cuts)
        seeds = random.integers(1 << 62, size=(len(batches), len(self._turns))).tolist()
        # Workers take neighbouring batches, which are equally long.
        own = random.permutation(len(batches) // self._workers) * self._workers + self._rank
        for numbers in own.reshape(-1, self._per_turn).tolist():
            fields = [[self.fields[index] for index in batches[n].tolist()] for n in numbers]
            for place, turn in enumerate(self._turns):
                for number, batch in zip(numbers, fields, strict=True):
                    torch.default_generator.manual_seed(seeds[number][place])
                    if torch.cuda.is_initialized():
                        torch.cuda.manual_seed(seeds[number][place])
                    yield {self._key: batch, **turn}
            if self._is_cut_short:
                return

    def set_epoch(self, epoch: int) -> None:
        """The next pass will be this epoch's, counted from 0."""
        self._epoch = epoch

    def end_epoch(self) -> None:
        """Makes the current batch this epoch's last, once every player has had it."""
        self._is_cut_short = True

    def iter_instances(self) -> Iterator[Instance]:
        return (Instance({self._key: field}) for field in self.fields)

    def index_with(self, vocab: Vocabulary) -> None:
        for field in self.fields:
            field.index(vocab)

    def set_target_device(self, device: torch.device) -> None:
        """Nothing to do: a model packs each batch on its own device."""


def _dialog_numbers(examples: list[Example]) -> np.ndarray:
    """Numbers the runs of consecutive examples. Long dialogs are cut, to keep batches varied."""
    numbers, run = [0], 1
    for previous, example in pairwise(examples):
        continues = example.query is previous.reply and run < _LONGEST_RUN
        run = run + 1 if continues else 1
        numbers.append(numbers[-1] + (not continues))
    return np.array(numbers)
