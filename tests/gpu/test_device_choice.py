import pytest
import torch

from dialog_latent import hardware
from dialog_latent.errors import UserError

OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 11040). Please update"
NO_KERNELS = "CUDA error: no kernel image is available for execution on the device\nFor debugging"


@pytest.fixture
def machine(monkeypatch):
    """Makes torch count this many GPUs, whose first kernel fails with `error` if it is given."""

    def make(gpus, error=None):
        real_ones = torch.ones

        def ones(*size, device=None, **options):
            if error and str(device).startswith("cuda"):
                raise RuntimeError(error)
            return real_ones(*size, **options)

        monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (6, 1))
        monkeypatch.setattr(torch, "ones", ones)

    return make


@pytest.mark.parametrize(
    ("gpus", "requested", "chosen"), [(0, None, -1), (2, None, 0), (2, 1, 1), (2, -1, -1)]
)
def test_the_choice(machine, caplog, gpus, requested, chosen):
    machine(gpus)
    assert hardware.resolve_cuda_device(requested) == chosen
    assert not caplog.records


@pytest.mark.parametrize(("gpus", "requested"), [(0, 0), (2, 2), (2, -2)])
def test_a_device_that_is_not_there(machine, gpus, requested):
    machine(gpus)
    with pytest.raises(UserError, match=f"no CUDA device {requested}: .* finds {gpus}"):
        hardware.resolve_cuda_device(requested)


@pytest.mark.parametrize(
    ("error", "cure"),
    [
        (OLD_DRIVER, "Update the driver"),
        (NO_KERNELS, "built for compute capability 6.1"),
        ("CUDA error: out of memory\nFor debugging", "(CUDA error: out of memory). Check"),
    ],
)
def test_an_unusable_gpu_gives_one_line_and_the_cpu(machine, caplog, error, cure):
    machine(1, error)
    assert [hardware.resolve_cuda_device(each) for each in (None, 0)] == [-1, -1]
    (line,) = caplog.text.splitlines()
    assert cure in line
