"""Feeds replies to AllenNLP's own Metrics, which compare tensors of token ids."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import torch
from allennlp.common import Params
from allennlp.training.metrics import Metric, SequenceAccuracy, UnigramRecall
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.reply_set import reply_sets
from dialog_latent.scoring.sentences import Tokens

_OVER_CANDIDATES = (SequenceAccuracy, UnigramRecall)
"""These take all of a context's replies. The others take one prediction for each target."""


class TokenMetrics:
    """Compares each context's first reply with its first reference, under one cleaning."""

    def __init__(self, configs: Sequence[Any], tokenize: Callable[[str], Tokens]) -> None:
        self.tokenize = tokenize
        self.metrics: dict[str, Metric] = {}
        for config in configs:
            fields = {"type": config} if isinstance(config, str) else deepcopy(dict(config))
            name = fields.get("type", "")
            self.metrics[name] = Metric.from_params(Params(fields))

    def __call__(self, exchanges: Sequence[Exchange]) -> dict[str, float]:
        if not self.metrics:
            return {}
        (replies,) = reply_sets(exchanges, self.tokenize)
        # 0 is padding. An empty reply is one token that nothing matches, as `rouge` needs one.
        rows = [torch.tensor(ids or [-1]) + 2 for ids in replies.sentences.id_lists]
        ours, theirs = replies.replies, replies.references
        for context in theirs.sizes.nonzero()[0]:
            start, target = ours.starts[context], rows[theirs.rows[theirs.starts[context]]]
            candidates = [rows[row] for row in ours.rows[start : start + ours.sizes[context]]]
            for metric in self.metrics.values():
                _feed(metric, candidates, target)

        values: dict[str, float] = {}
        for name, metric in self.metrics.items():
            result = metric.get_metric(reset=True)
            values.update(result if isinstance(result, dict) else {name: result})
        return {key: float(value) for key, value in values.items()}


def _feed(metric: Metric, candidates: list[Tensor], target: Tensor) -> None:
    if isinstance(metric, _OVER_CANDIDATES):
        padded = pad_sequence([target, *candidates], batch_first=True)
        metric(padded[None, 1:], padded[:1])
    else:
        metric(candidates[0][None], target[None])  # type: ignore[call-arg]
