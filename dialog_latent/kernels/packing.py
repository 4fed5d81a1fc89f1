"""Sequences of uneven length, laid out step by step with no padding."""

from collections.abc import Sequence

import numpy as np
import torch


class Packing:
    """The layout of torch's `PackedSequence`: all first steps, then all second steps, and so on.

    Each step lists its sequences longest first. A "slot" is one step of one sequence.
    """

    def __init__(self, lengths: Sequence[int] | np.ndarray, device: torch.device) -> None:
        sizes = np.asarray(lengths)
        order = np.argsort(-sizes, kind="stable")
        steps, ranks = np.nonzero(np.arange(sizes.max())[:, None] < sizes[order])
        rows = order[ranks]
        ends = np.cumsum(sizes)
        forward = (ends - sizes)[rows] + steps
        slots = np.empty_like(forward)
        slots[forward] = np.arange(len(forward))

        self.batch_sizes: list[int] = np.bincount(steps).tolist()
        # shape: (sequences,). Longest first; each one's last slot.
        self.order = torch.as_tensor(order, device=device)
        self.last = torch.as_tensor(slots[ends - 1], device=device)
        # shape: (slots,). The slot's sequence; its place in the sequences joined end to end; the
        # same when each sequence is read backwards.
        self.rows = torch.as_tensor(rows, device=device)
        self.forward = torch.as_tensor(forward, device=device)
        self.backward = torch.as_tensor(ends[rows] - 1 - steps, device=device)
