"""What a user can ask of any model that replies."""

import math
from dataclasses import dataclass

from allennlp.common import FromParams

from dialog_latent.errors import UserError

MAX_RESPONSES = 1000
MAX_LENGTH = 300
MAX_DIVERSITY = 10


@dataclass(frozen=True)
class ReplyOptions(FromParams):
    """A model's config gives the defaults, and each request may change them.

    # Parameters

    diversity : Scales the noise that makes replies differ. At 1 it is what training saw.
    min_length, max_length : Bounds on a reply's tokens.
    """

    num_responses: int = 10
    seed: int = 0
    diversity: float = 1.0
    min_length: int = 1
    max_length: int = 30

    def __post_init__(self) -> None:
        check_number("num_responses", self.num_responses, 1, MAX_RESPONSES)
        check_number("seed", self.seed, -math.inf, math.inf)
        check_number("diversity", self.diversity, 0, MAX_DIVERSITY, whole=False)
        check_number("max_length", self.max_length, 1, MAX_LENGTH)
        check_number("min_length", self.min_length, 1, self.max_length)


def check_number(name: str, value: object, low: float, high: float, whole: bool = True) -> None:
    kind = "a whole number" if whole else "a number"
    if type(value) not in ((int,) if whole else (int, float)):
        raise UserError(f"{name} must be {kind}, not {value!r:.40}")
    if not low <= value <= high:  # type: ignore[operator]
        raise UserError(f"{name} must be from {low} to {high}, not {value!r:.40}")
