"""Noise that depends on a seed and a text alone, not on batch, order or device."""

import hashlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


def seeded_noise(
    texts: Sequence[str], seed: int, draws: int, size: int, device: torch.device
) -> Tensor:
    """Standard normal noise of shape (texts * draws, size). More draws keep the first ones."""
    noise = np.empty((len(texts), draws, size), np.float32)
    for text, block in zip(texts, noise, strict=True):
        key = hashlib.blake2b(f"{seed} {text}".encode(errors="replace"), digest_size=16).digest()
        generator = np.random.default_rng(int.from_bytes(key, "little"))
        generator.standard_normal(out=block, dtype=np.float32)
    return torch.as_tensor(noise, device=device).view(-1, size)
