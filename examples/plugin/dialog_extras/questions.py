"""A metric for `fit`, `evaluate`, `score` and `report`."""

from typing import ClassVar

import numpy as np

from dialog_latent.scoring.metric import Column, ReplyMetric, ReplyScores
from dialog_latent.scoring.registry import register
from dialog_latent.scoring.reply_set import ReplySet


@register("questions")
class Questions(ReplyMetric):
    columns: ClassVar = {
        "asks": Column("Asks", "The share of replies that ask something.", better=0)
    }

    def each_reply(self, replies: ReplySet) -> ReplyScores:
        texts = [reply for exchange in replies.exchanges for reply in exchange.responses]
        return {"asks": np.array(["?" in text for text in texts])}
