"""Which devices and fast paths this machine and this torch can use."""

import ctypes
import functools
import logging
import os
import platform
import warnings

import torch

from dialog_latent.errors import UserError

logger = logging.getLogger(__name__)

_TORCH_BUILDS = "https://pytorch.org/get-started/"


def _cpu_has(feature: str) -> bool:
    return bool(getattr(torch.cpu, f"_is_{feature}_supported", bool)())


def may_lower_precision() -> bool:
    precision = os.environ.get("DIALOG_PRECISION") or "auto"
    if precision not in ("auto", "float32"):
        raise UserError(f"DIALOG_PRECISION must be auto or float32, not {precision!r}")
    return precision == "auto"


@functools.cache
def training_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively; emulating it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device)[0] >= 8
    else:
        native = _cpu_has("avx512_bf16")
    return torch.bfloat16 if native and may_lower_precision() else torch.float32


@functools.cache
def has_onednn(device: torch.device) -> bool:
    """Whether float32 products can go through oneDNN, which on AMD is twice as fast as MKL."""
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    return device.type == "cpu" and x86 and hasattr(torch.ops.mkldnn, "_linear_pointwise")


@functools.cache
def has_int8(device: torch.device) -> bool:
    """Whether int8 products are fast and exact. Without VNNI their sums can saturate."""
    return has_onednn(device) and _cpu_has("vnni") and may_lower_precision()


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


def resolve_cuda_device(requested: int | None = None) -> int:
    """The device for a `--cuda-device` value: a GPU's number, or -1 for the CPU.

    None asks for the first GPU, if there is one. A GPU that torch cannot use gives way to the CPU.
    """
    if requested == -1:
        return -1
    count = torch.cuda.device_count()
    if requested is not None and not 0 <= requested < count:
        raise UserError(
            f"there is no CUDA device {requested}: torch {torch.__version__} finds {count}. "
            "Give -1 for the CPU"
        )
    device = requested or 0
    return device if count and _gpu_works(device) else -1


@functools.cache
def _gpu_works(device: int) -> bool:
    """torch also counts the GPUs that it cannot use, so this runs a kernel."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # torch says the same in a dozen lines.
            torch.ones(1, device=f"cuda:{device}").add(1).item()
    except RuntimeError as error:
        logger.warning("Running on the CPU: %s", _diagnosis(device, str(error)))
        return False
    return True


def _diagnosis(device: int, error: str) -> str:
    if "driver" in error and ("too old" in error or "insufficient" in error):
        return (
            f"the NVIDIA driver is too old for torch {torch.__version__}. Update the driver, or "
            f"install a torch built for the CUDA version that nvidia-smi shows: {_TORCH_BUILDS}"
        )
    if "no kernel image" in error:
        major, minor = torch.cuda.get_device_capability(device)
        return (
            f"torch {torch.__version__} has no kernels for GPU {device}. Install a torch built "
            f"for compute capability {major}.{minor}: {_TORCH_BUILDS}"
        )
    cause = error.partition("\n")[0]
    return f"GPU {device} cannot be used ({cause}). Check nvidia-smi, or choose another device"
