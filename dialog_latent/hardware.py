"""Which fast paths this machine and this torch can take."""

import ctypes
import functools
import os
import platform

import torch

from dialog_latent.errors import UserError


def _cpu_has(feature: str) -> bool:
    return bool(getattr(torch.cpu, f"_is_{feature}_supported", bool)())


def _may_lower_precision() -> bool:
    precision = os.environ.get("DIALOG_PRECISION") or "auto"
    if precision not in ("auto", "float32"):
        raise UserError(f"DIALOG_PRECISION must be auto or float32, not {precision!r}")
    return precision == "auto"


@functools.cache
def training_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively; emulating it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device)[0] >= 8 and torch.__version__ >= "2.1"
    else:
        native = _cpu_has("avx512_bf16")
    return torch.bfloat16 if native and _may_lower_precision() else torch.float32


@functools.cache
def has_onednn(device: torch.device) -> bool:
    """Whether float32 products can go through oneDNN, which on AMD is twice as fast as MKL."""
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    return device.type == "cpu" and x86 and hasattr(torch.ops.mkldnn, "_linear_pointwise")


@functools.cache
def has_int8(device: torch.device) -> bool:
    """Whether int8 products are fast and exact. Without VNNI their sums can saturate."""
    return has_onednn(device) and _cpu_has("vnni") and _may_lower_precision()


@functools.cache
def tune_memory() -> None:
    """Call this before the first matrix product."""
    # oneDNN keeps megabytes for every matrix shape that it has seen, by default for 1,024 of them.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "320")
    # Have glibc reuse large blocks, where it would map and zero fresh pages for every batch.
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 1 << 29)
        libc.mallopt(mmap_threshold, 1 << 28)


def default_cuda_device() -> int:
    return 0 if torch.cuda.is_available() else -1
