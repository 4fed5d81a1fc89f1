"""A test that takes `gpu` runs twice: on the simulated device, and on a real one, if any."""

import warnings
from collections import Counter

import pytest
import torch

from dialog_latent import hardware
from tests.gpu.simulation import simulated_cuda


@pytest.fixture(autouse=True)
def forget_the_hardware():
    cached = [each for each in vars(hardware).values() if hasattr(each, "cache_clear")]
    for function in cached:
        function.cache_clear()
    yield
    for function in cached:
        function.cache_clear()


@pytest.fixture(params=["simulated", "real"])
def gpu(request):
    """The simulated device, or None on a real one."""
    if request.param == "simulated":
        with simulated_cuda() as device:
            yield device
    elif hardware.resolve_cuda_device() == -1:
        pytest.skip("there is no GPU")
    else:
        yield None


@pytest.fixture
def count_waits(gpu):
    """Calls a function, and counts the times that the host waited for the device, by place."""

    def simulated(function):
        gpu.waits.clear()
        function()
        return Counter(gpu.waits)

    def real(function):
        torch.cuda.set_sync_debug_mode("warn")
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                function()
        finally:
            torch.cuda.set_sync_debug_mode("default")
        waits = [each for each in caught if "synchronizing" in str(each.message)]
        return Counter(f"{each.filename}:{each.lineno}" for each in waits)

    return simulated if gpu else real
