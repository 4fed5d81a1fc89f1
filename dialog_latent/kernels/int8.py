"""Products with a pretrained model's matrices in int8, on any x86 CPU with AVX2."""

import functools
import math
import warnings
from typing import NamedTuple

import torch
from scipy.linalg import hadamard
from torch import Tensor

from dialog_latent import hardware

_BLOCK = 64
_LARGEST_WEIGHT = 63
"""AVX2 adds pairs of products in 16 bits, which larger weights could overflow."""


def is_available(device: torch.device) -> bool:
    return (
        device.type == "cpu"
        and "fbgemm" in torch.backends.quantized.supported_engines
        and hardware.may_lower_precision()
    )


class Rows(NamedTuple):
    """Inputs made ready for any `Int8Matrix` of their width."""

    units: Tensor
    """Within [-1, 1]."""
    scales: Tensor

    @classmethod
    def of(cls, inputs: Tensor) -> "Rows":
        rotated = _rotate(inputs)
        scales = rotated.abs().amax(-1, keepdim=True).clamp_(min=1e-30)
        return cls(rotated.div_(scales), scales)


class Int8Matrix:
    """`inputs @ weight.T`, outside autograd, with a scale for each row of both.

    A few of a language model's features are a hundred times the rest, and would leave those no
    bits. So both sides are first rotated alike, which spreads such a feature over its block and
    leaves the product as it is (Ashkboos et al. 2024).
    """

    def __init__(self, weight: Tensor) -> None:
        rotated = _rotate(weight.float())
        scales = rotated.abs().amax(1).clamp_(min=1e-30).double() / _LARGEST_WEIGHT
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # torch announces a successor to quantized tensors.
            rounded = torch.quantize_per_channel(rotated, scales, scales.long() * 0, 0, torch.qint8)
        engine, torch.backends.quantized.engine = torch.backends.quantized.engine, "fbgemm"
        self._packed = torch.ops.quantized.linear_prepack(rounded, None)
        torch.backends.quantized.engine = engine

    def __call__(self, rows: Rows) -> Tensor:
        product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default
        return product(rows.units, 1 / 127, 128, self._packed).mul_(rows.scales)


def _rotate(rows: Tensor) -> Tensor:
    block = math.gcd(rows.size(-1), _BLOCK)
    return (rows.reshape(-1, block) @ _hadamard(block)).view(rows.shape)


@functools.cache
def _hadamard(size: int) -> Tensor:
    return torch.tensor(hadamard(size) / size**0.5, dtype=torch.float32)
