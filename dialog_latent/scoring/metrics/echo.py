"""Replies that hand the query back."""

from collections.abc import Hashable, Iterable
from typing import ClassVar

import numpy as np

from dialog_latent.scoring.metric import Column, ReplyMetric, ReplyScores
from dialog_latent.scoring.registry import register
from dialog_latent.scoring.reply_set import ReplySet

ECHO_OVERLAP = 0.6


def is_echo(
    reply: Iterable[Hashable], query: Iterable[Hashable], overlap: float = ECHO_OVERLAP
) -> bool:
    """Whether the Jaccard overlap of the two sets of tokens is at least `overlap`."""
    ours, theirs = frozenset(reply), frozenset(query)
    shared = len(ours & theirs)
    return shared > 0 and shared / (len(ours) + len(theirs) - shared) >= overlap


@register("echo")
class Echo(ReplyMetric):
    group = "Use of the context"
    columns: ClassVar = {
        "echo": Column(
            "Echo", "The share of replies that have nearly the same words as their query.", 0, 2
        )
    }
    needs_context = True
    by_default = True

    def each_reply(self, replies: ReplySet) -> ReplyScores:
        ids, groups = replies.sentences.id_lists, replies.replies
        queries = [frozenset(ids[row]) for row in replies.queries.tolist()]
        pairs = zip(groups.rows.tolist(), groups.contexts.tolist(), strict=True)
        return {"echo": np.array([is_echo(ids[row], queries[context]) for row, context in pairs])}
