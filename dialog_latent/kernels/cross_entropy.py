"""An output layer's cross-entropy, without ever holding all its logits."""

from typing import Any

import torch
from torch import Tensor, nn

from dialog_latent import hardware
from dialog_latent.kernels.linear import add_product_, matmul, round_up

_LOGITS_PER_CHUNK = {"cpu": 1 << 23}
_LOGITS_PER_GPU_CHUNK = 1 << 27


def cross_entropy(layer: nn.Linear, inputs: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """The summed loss of `layer(inputs)`, and each row's loss. Only the sum has a gradient."""
    inputs = inputs.to(hardware.training_dtype(inputs.device))
    return _CrossEntropy.apply(inputs, layer.weight, layer.bias, targets, torch.is_grad_enabled())


class _CrossEntropy(torch.autograd.Function):
    """Takes each chunk's gradients at once, while its probabilities are still in the cache."""

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor, targets: Tensor, learn: bool
    ) -> tuple[Tensor, Tensor]:
        weight, bias = weight.to(inputs.dtype), bias.to(inputs.dtype)
        logits = _LOGITS_PER_CHUNK.get(inputs.device.type, _LOGITS_PER_GPU_CHUNK)
        chunk_rows = min(1024 * (logits >> 23), round_up(max(1, logits // len(weight))))
        likelihoods, grad_inputs = [], []
        grad_weight, grad_bias = None, torch.zeros_like(bias, dtype=torch.float32)
        for chunk, wanted in zip(inputs.split(chunk_rows), targets.split(chunk_rows), strict=True):
            rows, wanted = len(chunk), wanted[:, None]
            chunk = nn.functional.pad(chunk, (0, 0, 0, round_up(rows) - rows))
            probabilities = matmul(chunk, weight.t(), bias).softmax(1)
            likelihoods.append(probabilities[:rows].gather(1, wanted))
            if learn:
                grad = probabilities
                grad[:rows].scatter_(1, wanted, likelihoods[-1] - 1)
                grad_inputs.append(matmul(grad, weight)[:rows])
                grad_bias += grad[:rows].sum(0)
                if grad_weight is None:
                    grad_weight = matmul(grad.t(), chunk)
                else:
                    add_product_(grad_weight, grad.t(), chunk)
        losses = -torch.cat(likelihoods)[:, 0].float().clamp(min=1e-37).log()
        ctx.grads = (grad_inputs, grad_weight, grad_bias)
        ctx.mark_non_differentiable(losses)
        return losses.sum(), losses

    @staticmethod
    def backward(ctx: Any, scale: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        grad_inputs, grad_weight, grad_bias = ctx.grads
        del ctx.grads
        grad_weight = grad_weight.float().mul_(scale)
        return torch.cat(grad_inputs).mul_(scale), grad_weight, grad_bias * scale, None, None
