"""A CUDA device made of CPU memory, for machines that have no GPU.

A tensor is on the device if its storage is. The device refuses what CUDA refuses, and notes each
call that would make the host wait. It does not see inside a backward pass, and it says nothing of
a real GPU's speed, memory or rounding.
"""

import sys
import weakref
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

CUDA = torch.device("cuda", 0)

_READS = {"item", "tolist", "equal", "allclose", "__bool__", "__int__", "__float__", "__index__"}
_SIZED_BY_VALUES = {"nonzero", "argwhere", "masked_select", "bincount", "unique"}
_SIZED_BY_VALUES |= {"unique_consecutive"}
_UNCHECKED = {"__set__", "_has_compatible_shallow_copy_type", "_parse_to", "__reduce_ex__"}
_UNCHECKED |= {"backward", "device", "__repr__", "__format__"}
_RECURRENT = {"lstm", "gru", "rnn_tanh", "rnn_relu"}
_PLACE = {"device": CUDA, "is_cuda": True, "is_cpu": False}
_ANSWERS = {
    "is_available": True,
    "is_initialized": True,
    "is_bf16_supported": True,
    "is_current_stream_capturing": False,
    "device_count": 1,
    "current_device": 0,
    "get_device_capability": (8, 0),
    "get_device_name": "simulated GPU",
    "max_memory_allocated": 0,
    "get_rng_state": torch.zeros(16, dtype=torch.uint8),
    **dict.fromkeys(["manual_seed", "manual_seed_all", "set_rng_state", "set_device"]),
    **dict.fromkeys(["reset_max_memory_allocated", "reset_peak_memory_stats", "synchronize"]),
}


@contextmanager
def simulated_cuda():
    device = SimulatedDevice()
    with ExitStack() as stack:
        for name, answer in _ANSWERS.items():
            stack.enter_context(mock.patch(f"torch.cuda.{name}", lambda *_, a=answer, **__: a))
        stack.enter_context(mock.patch("torch.accelerator.is_available", lambda: False))
        stack.enter_context(mock.patch("torch.accelerator.current_accelerator", lambda **_: None))
        stack.enter_context(mock.patch("torch.nn.RNNBase.flatten_parameters", lambda _: None))
        upload = mock.patch.object(torch.UntypedStorage, "cuda", lambda s, *_: device.adopt(s))
        stack.enter_context(upload)  # For `torch.load`.
        yield stack.enter_context(device)


class SimulatedDevice(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self._memory = weakref.WeakValueDictionary()
        self.waits = []
        """The file and line of each wait. A copy to or from the device is one too."""

    def adopt(self, storage):
        self._memory[id(storage)] = storage
        return storage

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        if name in _UNCHECKED:
            return function(*args, **kwargs)
        if name == "__get__":
            return self._attribute(function, args[0])
        if name in ("to", "cuda", "cpu", "type_as"):
            return self._move(name, *args, **kwargs)
        inputs = _tensors(args[:1] if name == "__deepcopy__" else [*args, *kwargs.values()])
        if kwargs.get("device") is not None:
            return self._create(function, args, kwargs)
        if not any(map(self._holds, inputs)):
            return function(*args, **kwargs)
        if name == "get_device":
            return CUDA.index
        self._check(function, name, args, kwargs, inputs)
        if self._makes_host_wait(name, args, kwargs, inputs):
            self._wait()
        result = function(*args, **kwargs)
        if name != "copy_":
            self._place(result[0] if name.endswith("ed_sequence") else result)
        return result

    def _holds(self, tensor):
        return tensor.layout == torch.strided and id(tensor.untyped_storage()) in self._memory

    def _place(self, result):
        for tensor in _tensors([result]):
            if tensor.layout == torch.strided:
                self.adopt(tensor.untyped_storage())
        return result

    def _attribute(self, getter, tensor):
        name, value = getattr(getter.__self__, "__name__", ""), getter(tensor)
        if not self._holds(tensor):
            return value
        return self._place(value) if name == "grad" else _PLACE.get(name, value)

    def _move(self, name, tensor, *args, copy=False, **kwargs):
        there, dtype = name == "cuda", None
        if args and isinstance(args[0], Tensor):
            there, dtype = self._holds(args[0]), args[0].dtype
        elif name == "to":
            device, dtype = torch._C._nn._parse_to(*args, **kwargs)[:2]
            there = self._holds(tensor) if device is None else device.type == "cuda"
        if crosses := there != self._holds(tensor):
            self._wait()
        moved = tensor.to(dtype or tensor.dtype, copy=copy or crosses)
        return self._place(moved) if there else moved

    def _create(self, function, args, kwargs):
        device = kwargs["device"]
        there = isinstance(device, int) or torch.device(device).type == "cuda"
        made = function(*args, **({**kwargs, "device": "cpu"} if there else kwargs))
        if function.__name__ in ("tensor", "as_tensor", "asarray", "new_tensor"):
            return self._move("cuda" if there else "cpu", made)
        if there and kwargs.get("generator") is not None:
            raise RuntimeError("a CPU generator cannot fill a CUDA tensor")
        return self._place(made) if there else made

    def _check(self, function, name, args, kwargs, inputs):
        if name in ("numpy", "__array__"):
            raise TypeError("a CUDA tensor cannot become an array; call .cpu() first")
        if any(library in str(function) for library in ("mkldnn.", "onednn.", "quantized.")):
            raise RuntimeError(f"{function} has no CUDA kernel")
        if name in _RECURRENT or name.endswith("ed_sequence"):
            lengths = [each for each in inputs if not each.is_floating_point()]
            if any(map(self._holds, lengths)):
                raise RuntimeError(f"{name} needs its lengths on the CPU")
            inputs = [each for each in inputs if each.is_floating_point()]
            if len({each.dtype for each in inputs}) > 1:
                raise RuntimeError(f"{name}: cuDNN needs one dtype")
        if name in ("__getitem__", "__setitem__") and self._holds(args[0]):
            # The index may be on the host, and so may a value that is copied to a plain slice.
            inputs = _tensors(args[2:]) if _tensors(args[1:2]) else []
        writes = name.endswith("_") and not name.endswith("__")
        on_host = [each for each in inputs if not self._holds(each)]
        # Only a number that is read may stay on the host.
        if name != "copy_" and any(each.dim() or (writes and each is args[0]) for each in on_host):
            raise RuntimeError(f"{name} mixes tensors on cuda:0 and on the CPU")

    def _makes_host_wait(self, name, args, kwargs, inputs):
        if name in ("__getitem__", "__setitem__"):
            index = args[1] if isinstance(args[1], tuple) else args[1:2]
            masks = [each for each in _tensors(index) if each.dtype == torch.bool]
            fills = name == "__setitem__" and len(index) == 1 and not isinstance(args[2], Tensor)
            listed = any(isinstance(each, list) for each in index)
            return listed or (masks and not fills) or not all(map(self._holds, inputs))
        if name == "repeat_interleave":
            return (len(inputs) > 1 or len(args) == 1) and "output_size" not in kwargs
        if name == "copy_":
            return not all(map(self._holds, inputs))
        if name == "where":
            return len(args) == 1
        return name in _READS or name in _SIZED_BY_VALUES or name == "new_tensor"

    def _wait(self):
        frame = sys._getframe()
        while frame.f_globals.get("__name__", "").partition(".")[0] == "torch" or (
            frame.f_code.co_filename == __file__
        ):
            frame = frame.f_back
        self.waits.append(f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}")


def _tensors(values):
    found = []
    for value in values:
        if isinstance(value, Tensor):
            found.append(value)
        elif isinstance(value, list | tuple):
            found += _tensors(value)
    return found
