"""Matrix products, each in the fastest form that the hardware has."""

from typing import Any

import torch
from torch import Tensor, nn

from dialog_latent import hardware

_SMALL_PRODUCT = 1 << 24
_WATCHED_WEIGHTS = 64


def matmul(left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    """`left @ right + bias`, outside autograd."""
    if _suits_onednn(left, right):
        return torch.ops.mkldnn._linear_pointwise(left, right.t(), bias, "none", [], "")
    return left @ right if bias is None else torch.addmm(bias, left, right)


def add_product_(total: Tensor, left: Tensor, right: Tensor) -> Tensor:
    """`total += left @ right`, outside autograd."""
    if _suits_onednn(left, right):
        return total.add_(matmul(left, right))
    return total.addmm_(left, right)


def _suits_onednn(left: Tensor, right: Tensor) -> bool:
    return (
        left.dtype == torch.float32
        and left.numel() * right.size(1) > _SMALL_PRODUCT
        and hardware.has_onednn(left.device)
        and torch.backends.cpu.get_cpu_capability() == "AVX512"  # With AVX2 alone, MKL is faster.
    )


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(inputs, weight)
        return matmul(inputs, weight.t(), bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight = ctx.saved_tensors
        needs_inputs, needs_weight, needs_bias = ctx.needs_input_grad
        return (
            matmul(grad, weight) if needs_inputs else None,
            matmul(grad.t(), inputs) if needs_weight else None,
            grad.sum(0) if needs_bias else None,
        )


class _Watch:
    """Tells whether a weight has changed. Its version alone would miss a fused optimizer's step
    and a write through `.data`, so some of its values are compared too.
    """

    def __init__(self, weight: Tensor) -> None:
        self._identity = self._identify(weight)
        self._watched = weight.detach().view(-1)[:: weight.numel() // _WATCHED_WEIGHTS | 1]
        self._values = self._watched.clone()

    def sees_change(self, weight: Tensor) -> bool:
        return self._identify(weight) != self._identity or not self._watched.equal(self._values)

    @staticmethod
    def _identify(weight: Tensor) -> tuple[int, int]:
        return weight.data_ptr(), 0 if weight.is_inference() else weight._version


class _Int8Weights:
    """A layer's weights rounded to int8, with one scale for each output."""

    def __init__(self, weight: Tensor) -> None:
        self.watch = _Watch(weight)
        self._scales = weight.abs().amax(1).clamp(min=1e-12) / 127
        rounded = (weight / self._scales[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, inputs: Tensor, bias: Tensor | None) -> Tensor:
        """The layer's output for inputs within [-1, 1]."""
        rows = len(inputs)
        # oneDNN compiles a kernel for each new shape, so keep the shapes few.
        padded = torch.empty(round_up(rows), inputs.size(1), dtype=torch.uint8)
        padded[:rows] = inputs.mul(127).add_(128.5)
        return torch.ops.onednn.qlinear_pointwise(
            padded, 1 / 127, 128, self._packed, self._scales, self._zeros, bias,
            1.0, 0, torch.float32, "none", [], "",
        )[:rows]  # fmt: skip


def round_up(count: int) -> int:
    """The next number with at most four significant bits: at most an eighth larger."""
    step = 1 << max(0, count.bit_length() - 4)
    return -(-count // step) * step


class Linear(nn.Linear):
    """A linear layer over rows that computes in the type of its input.

    In evaluation mode and outside autograd it multiplies in int8, where the CPU can. Besides being
    fast, integer sums are exact, so a row's result does not depend on the rest of its batch.
    `bounded` promises inputs within [-1, 1], such as an LSTM's, and saves scaling them.
    """

    def __init__(self, inputs: int, outputs: int, bias: bool = True, bounded: bool = False) -> None:
        super().__init__(inputs, outputs, bias)
        self._bounded = bounded
        self._int8: _Int8Weights | None = None

    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.training or torch.is_grad_enabled()) and hardware.has_int8(inputs.device):
            return self._forward_int8(inputs)
        weight = self.weight.to(inputs.dtype)
        bias = None if self.bias is None else self.bias.to(inputs.dtype)
        if _suits_onednn(inputs, weight.t()):
            return _Product.apply(inputs, weight, bias)
        return nn.functional.linear(inputs, weight, bias)

    def _forward_int8(self, inputs: Tensor) -> Tensor:
        if self._int8 is None or self._int8.watch.sees_change(self.weight):
            self._int8 = _Int8Weights(self.weight)
        if self._bounded:
            return self._int8(inputs, self.bias)
        scale = inputs.abs().amax(1, keepdim=True).clamp_(min=1e-12)
        outputs = self._int8(inputs / scale, None).mul_(scale)
        return outputs if self.bias is None else outputs.add_(self.bias)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_int8": None}
