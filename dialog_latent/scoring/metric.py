"""What a metric is: one class with its keys, its statistics and its part of the signature."""

from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from dialog_latent.scoring.reply_set import ReplySet
from dialog_latent.scoring.statistics.statistic import Measures

ReplyScores = Mapping[str, np.ndarray]
"""By key, a number for each reply, context by context. NaN where a reply has no score."""


class Unavailable(Exception):
    """A metric cannot be computed here. The message says why, and what would fix it."""


class Column(NamedTuple):
    """How one of a metric's keys is headed, explained, ranked and rounded in a table."""

    title: str
    explanation: str
    better: int = 1
    """1 if higher is better, -1 if lower is, 0 if the column is not ranked."""
    digits: int = 3
    heading: str = ""
    """A shorter title, for use under the metric's group."""
    group: str = ""

    def format(self, value: float) -> str:
        rounded = round(value, self.digits) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
        return f"{rounded:.{self.digits}f}"


class Sample(NamedTuple):
    """The first reply of each of at most `contexts` evenly spaced contexts, or of all of them."""

    contexts: int | None = None

    def of(self, contexts: np.ndarray) -> np.ndarray:
        count = min(self.contexts or len(contexts), len(contexts))
        return contexts[np.arange(count) * len(contexts) // max(count, 1)]


class ReplyMetric:
    """A subclass states its `columns` and writes `each_reply`, `measure` or both.

    A constructor's parameter that is named like one of the `Scorer`'s settings, such as `cleaning`,
    `language` or `cuda_device`, gets that setting. Models are loaded when they are first used.
    """

    columns: ClassVar[Mapping[str, Column]]
    group: ClassVar[str] = "Other"
    """The heading above its columns."""
    needs_references: ClassVar[bool] = False
    needs_context: ClassVar[bool] = False
    """It is given only the exchanges that have what it needs."""
    by_default: ClassVar[bool] = False
    added_by: ClassVar[str] = ""
    """It is computed when none is named: always, or if the `Scorer` has this setting."""
    default_sample: ClassVar[Sample | None] = None
    """A slow metric looks at only these replies, unless it was asked for by name."""
    floor_sample: ClassVar[Sample | None] = None
    for_floors: ClassVar[bool] = True
    signature: str | None = None
    """Whatever its scores depend on besides the text and the cleaning."""

    def each_reply(self, replies: ReplySet) -> ReplyScores:
        """Leaves out the keys that belong only to a set of replies."""
        return {}

    def measure(self, replies: ReplySet) -> Measures:
        """The system's score for each key. By default, the mean of `each_reply`."""
        return {
            key: replies.replies.overall_mean(np.asarray(scores, float))
            for key, scores in self.each_reply(replies).items()
        }
