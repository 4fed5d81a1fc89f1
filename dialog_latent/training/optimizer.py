"""Adam, in one pass over memory, for one player or several."""

import torch
from allennlp.training.optimizers import Optimizer, ParameterGroupsType, make_parameter_groups


@Optimizer.register("fused_adam")
class FusedAdam(Optimizer, torch.optim.AdamW):
    """Skips every parameter that got no gradient, so a GAN's idle player does not drift.

    `parameter_groups` can give each player its own rate. Weight decay is decoupled.
    """

    def __init__(
        self,
        model_parameters: list[tuple[str, torch.nn.Parameter]],
        parameter_groups: ParameterGroupsType = None,  # type: ignore[assignment]
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(
            make_parameter_groups(model_parameters, parameter_groups),
            lr=lr,
            betas=betas,
            weight_decay=weight_decay,
            fused=True,
        )
