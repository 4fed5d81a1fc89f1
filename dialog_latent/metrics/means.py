"""Running means of a model's diagnostics."""

from allennlp.training.metrics import Metric
from torch import Tensor


@Metric.register("means")
class Means(Metric):
    """Weighted means of named values. They stay on their device until `reset`."""

    def __init__(self) -> None:
        self._totals: dict[str, tuple[Tensor, int]] = {}

    def __call__(self, weight: int = 1, **values: Tensor) -> None:  # type: ignore[override]
        for name, value in values.items():
            total, count = self._totals.get(name, (0, 0))
            self._totals[name] = (total + value.detach().double() * weight, count + weight)

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        if not reset:
            return {}
        means = {name: float(total) / count for name, (total, count) in self._totals.items()}
        self.reset()
        return means

    def reset(self) -> None:
        self._totals = {}
