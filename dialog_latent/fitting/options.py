"""What a user may ask of `fit`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dialog_latent.errors import UserError

SIZES = {"tiny": 0, "small": 1_200, "medium": 8_000, "large": 40_000}
"""The fewest training utterances for which each size of model and schedule is chosen."""


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    """The command's options. None leaves the choice to a DIALOG_* variable, or else to `fit`."""

    serialization_dir: str | Path
    data: str | Path | None = None
    corpus: str | None = None
    columns: str | None = None
    encoding: str | None = None
    reply_as: str | None = None
    size: str | None = None
    configs: str | Path | Sequence[str | Path] | None = None
    base: str | Path | None = None
    from_archive: str | Path | None = None
    epochs: int | Sequence[int] | None = None
    """One number for every stage, or a number for each."""
    minutes: float | None = None
    seed: int | None = None
    """Of the weights, the batches and the noise. The split of the corpus stays the same."""
    overrides: str | dict[str, Any] | None = None
    cuda_device: int | None = None
    test_contexts: int | None = None
    """The most to evaluate on. By default the last config's `trainer.test_contexts`, or all."""

    def __post_init__(self) -> None:
        if self.size is not None and self.size not in SIZES:
            raise UserError(f"--size must be one of {', '.join(SIZES)}, not {self.size!r}")
        if len(self.config_names) > 2:
            raise UserError("--configs takes one config, or two for a model of two stages")
        if min(self.epoch_counts, default=1) < 1:
            raise UserError("--epochs must be at least 1")
        if self.minutes is not None and not 0 < self.minutes < math.inf:
            raise UserError("--minutes must be more than 0")
        if self.seed is not None and not 0 <= self.seed < 2**32:
            raise UserError(f"--seed must be from 0 to {2**32 - 1}")
        if self.test_contexts is not None and self.test_contexts < 1:
            raise UserError("--test-contexts must be at least 1")
        if self.base and self.from_archive:
            raise UserError("--from keeps its model's own base, so --base would be ignored")

    @property
    def folder(self) -> Path:
        return Path(self.serialization_dir).expanduser()

    @property
    def config_names(self) -> list[str]:
        names = [self.configs] if isinstance(self.configs, str | Path) else self.configs
        return list(map(str, names or ()))

    @property
    def epoch_counts(self) -> list[int]:
        return [self.epochs] if isinstance(self.epochs, int) else list(self.epochs or ())
