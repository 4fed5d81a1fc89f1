"""Whether a reply makes sense after its context, by a judge that needs no reference."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from dialog_latent.scoring.coherence.judge import Judge, load_judge
from dialog_latent.scoring.language import ENGLISH
from dialog_latent.scoring.metric import Column, ReplyMetric, ReplyScores, Sample, Unavailable
from dialog_latent.scoring.registry import register
from dialog_latent.scoring.reply_set import ReplySet


@register("coherence")
class Coherence(ReplyMetric):
    group = "Use of the context"
    columns: ClassVar = {
        "coherence": Column(
            "Coherence", "How far a reply makes sense after its context, by a model's rating."
        )
    }
    needs_context = True
    by_default = True
    default_sample = Sample(500)
    floor_sample = Sample(100)

    def __init__(self, language: str, judge: str | None, cuda_device: int | None) -> None:
        self.language, self.folder, self.cuda_device = language, judge, cuda_device
        self._scores: dict[tuple[tuple[str, ...], str], float] = {}

    @cached_property
    def _judge(self) -> Judge:
        return load_judge(self.folder, self.cuda_device)

    @cached_property
    def signature(self) -> str:  # type: ignore[override]
        return self._judge.signature

    def each_reply(self, replies: ReplySet) -> ReplyScores:
        # Close languages are not told apart surely enough to refuse more than this.
        if (self._judge.language == ENGLISH) != (self.language == ENGLISH):
            raise Unavailable(
                f"the judge reads {self._judge.language!r} and this text is {self.language!r}; "
                "fit one with `dialog-latent judge`, and name it with --judge"
            )
        cases = [
            (tuple(exchange.context), reply)
            for exchange in replies.exchanges
            for reply in exchange.responses
        ]
        if new := [case for case in dict.fromkeys(cases) if case not in self._scores]:
            scores = self._judge([context for context, _ in new], [reply for _, reply in new])
            self._scores.update(zip(new, scores.tolist(), strict=True))
        return {"coherence": np.array([self._scores[case] for case in cases])}
