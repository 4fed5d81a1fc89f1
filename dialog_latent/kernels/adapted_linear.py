"""A pretrained layer that stays as it is, and a small change to it that is learned."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from dialog_latent import hardware
from dialog_latent.kernels import int8


class SharedInput:
    """Rounds an input once for all the layers that read it, such as query, key and value."""

    def __init__(self) -> None:
        self._last: tuple[Tensor, int8.Rows] | None = None

    def __call__(self, inputs: Tensor) -> int8.Rows:
        last = self._last
        if last is None or last[0] is not inputs:
            last = self._last = inputs, int8.Rows.of(inputs)
        return last[1]


class _Matrix:
    """A constant matrix, in the fastest form for its device."""

    def __init__(self, weight: Tensor, shared: SharedInput, exact_gradient: bool) -> None:
        self._shared, self._exact_gradient = shared, exact_gradient
        self._weight, self._version = weight.detach(), weight._version

    def is_of(self, weight: Tensor) -> bool:
        """False once the weight has been moved, loaded or otherwise changed."""
        return weight._version == self._version and weight.data_ptr() == self._weight.data_ptr()

    @cached_property
    def _int8(self) -> int8.Int8Matrix | None:
        return int8.Int8Matrix(self._weight) if int8.is_available(self._weight.device) else None

    @cached_property
    def _transposed(self) -> int8.Int8Matrix:
        return int8.Int8Matrix(self._weight.t())

    @cached_property
    def _floats(self) -> Tensor:
        return self._weight.to(hardware.training_dtype(self._weight.device))

    def forward(self, inputs: Tensor) -> Tensor:
        if self._int8 is None:
            return nn.functional.linear(inputs.to(self._floats.dtype), self._floats).float()
        return self._int8(self._shared(inputs))

    def backward(self, grad: Tensor) -> Tensor:
        if self._int8 is None or self._exact_gradient:
            return (grad.to(self._floats.dtype) @ self._floats).float()
        return self._transposed(int8.Rows.of(grad))


class _Product(torch.autograd.Function):
    """Saves no activations, since the matrix takes no gradient."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, matrix: _Matrix) -> Tensor:
        ctx.matrix = matrix
        return matrix.forward(inputs)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return ctx.matrix.backward(grad), None


class AdaptedLinear(nn.Module):
    """x (W + B A)^T + b, where only the `rank` rows of A and columns of B learn (LoRA; Hu et al.
    2022). W keeps the type that it was published in, and is multiplied in int8 where the CPU can.

    `exact_gradient` is for an output layer, whose many small gradients would round to 0.
    """

    def __init__(
        self,
        weight: Tensor,
        bias: Tensor | None,
        rank: int,
        shared: SharedInput,
        exact_gradient: bool = False,
    ) -> None:
        super().__init__()
        self.weight = weight if isinstance(weight, nn.Parameter) else nn.Parameter(weight)
        self.weight.requires_grad_(False)
        self.bias = None if bias is None else nn.Parameter(bias.float(), requires_grad=False)
        outputs, inputs = weight.shape
        self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5) if rank else None
        self.up = nn.Parameter(torch.zeros(outputs, rank)) if rank else None
        self._shared, self._exact_gradient = shared, exact_gradient
        self._matrix: _Matrix | None = None

    def forward(self, inputs: Tensor) -> Tensor:
        if self._matrix is None or not self._matrix.is_of(self.weight):
            self._matrix = _Matrix(self.weight, self._shared, self._exact_gradient)
        if inputs.requires_grad:
            outputs = _Product.apply(inputs, self._matrix)
        else:
            outputs = self._matrix.forward(inputs)
        if self.down is not None and self.up is not None:
            change = inputs.reshape(-1, inputs.size(-1)) @ self.down.t()
            outputs = outputs.view(len(change), -1).addmm(change, self.up.t()).view(outputs.shape)
        return outputs if self.bias is None else outputs + self.bias
