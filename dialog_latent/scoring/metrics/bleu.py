"""The paper's sentence BLEU, sacreBLEU's sentence BLEU, and corpus BLEU."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dialog_latent.errors import UserError
from dialog_latent.scoring.metric import Column, ReplyMetric, ReplyScores
from dialog_latent.scoring.registry import register
from dialog_latent.scoring.reply_set import Groups, ReplySet
from dialog_latent.scoring.sentences import Sentences, Tokens
from dialog_latent.scoring.statistics.statistic import Measures, divide, harmonic_mean, mean

ORDERS = (1, 2, 3, 4)


class _SentenceBleu(ReplyMetric):
    """Its three keys are the mean over replies, the best reply, and their harmonic mean."""

    needs_references = True
    by_default = True

    def each_pair(self, replies: ReplySet) -> np.ndarray:
        raise NotImplementedError

    def each_reply(self, replies: ReplySet) -> ReplyScores:
        average, *_ = self.columns
        return {average: replies.best_of_each_reply(self.each_pair(replies))}

    def measure(self, replies: ReplySet) -> Measures:
        scores = self.each_pair(replies)
        average, best = replies.best_reference(scores), replies.best_reply(scores)
        statistics = mean(average), mean(best), harmonic_mean(average, best)
        return dict(zip(self.columns, statistics, strict=True))


def _columns(key: str, title: str, what: str) -> dict[str, Column]:
    parts = {
        "avg": ("avg", "Avg", "averaged over a context's replies"),
        "max": ("max", "Max", "of the reply that is closest to each reference"),
        "hm": ("HM", "HM", "as the harmonic mean of the average and the best reply"),
    }
    return {
        f"{key}_{part}": Column(f"{title} {suffix}", f"{what}, {how}.", heading=heading)
        for part, (suffix, heading, how) in parts.items()
    }


@register("paper_bleu")
class PaperBleu(_SentenceBleu):
    group = "Paper BLEU"
    columns = _columns("paper_bleu", group, "The paper's smoothed BLEU, which rewards length")

    def __init__(self, bleu_order: int = 3, bleu_end_token: bool = False) -> None:
        if bleu_order not in ORDERS:
            raise UserError(f"the order of paper BLEU must be 1 to 4, not {bleu_order}")
        self.order, self.end_token = bleu_order, bleu_end_token
        self.signature = f"{bleu_order}-gram{'+end' if bleu_end_token else ''}+method7"

    def each_pair(self, replies: ReplySet) -> np.ndarray:
        if self.end_token:
            replies = replace(replies, sentences=replies.sentences.with_end_token)
        return paper_sentence_bleu(replies, self.order)


@register("bleu")
class Bleu(_SentenceBleu):
    group = "sacreBLEU"
    columns = _columns("bleu", group, "sacreBLEU's sentence BLEU from 0 to 1")
    signature = "4-gram+exp"

    def each_pair(self, replies: ReplySet) -> np.ndarray:
        return sentence_bleu(replies)


def paper_sentence_bleu(replies: ReplySet, order: int = 3) -> np.ndarray:
    """Each pair's BLEU under smoothing `method7` as NLTK had it up to 3.4.5. It can exceed 1."""
    length, reference_length = _lengths(replies)

    def precision(n: int) -> np.ndarray:
        return replies.matches(n) / np.maximum(length - n + 1, 1)

    smoothing = 5 / np.log(np.maximum(length, 2))
    precisions = [precision(i + 1) for i in range(order)]
    precisions = [np.where(p > 0, p, 1 / (i + smoothing)) for i, p in enumerate(precisions)]
    # NLTK takes the 5-gram precision as the next one up, whatever the order.
    precisions.append(precision(5))

    averaged = precisions[0] + 1
    log_sum = np.zeros(len(length))
    for i in range(order):
        averaged = (averaged + precisions[i] + precisions[i + 1]) / 3
        log_sum += np.log(averaged)
    score = _brevity_penalty(length, reference_length) * np.exp(log_sum / order)
    # NLTK divides by ln 1 when it smooths a one-token reply; the paper's code scores that as 0.
    return np.where((replies.matches(1) > 0) & (length >= min(order, 2)), score, 0.0)


def sentence_bleu(replies: ReplySet) -> np.ndarray:
    """Each pair's BLEU-4 as sacreBLEU has it (`exp` smoothing, effective order), from 0 to 1."""
    length, reference_length = _lengths(replies)
    log_sum, misses = np.zeros(len(length)), np.zeros(len(length))
    for n in ORDERS:
        matches = replies.matches(n)
        misses += matches == 0
        precision = np.where(matches > 0, matches, 0.5**misses) / np.maximum(length - n + 1, 1)
        log_sum += np.where(length >= n, np.log(precision), 0)
    precision = np.exp(log_sum / np.clip(length, 1, len(ORDERS)))
    score = _brevity_penalty(length, reference_length) * precision
    return np.where(replies.matches(1) > 0, score, 0.0)


def corpus_bleu(hypotheses: Sequence[Tokens], references: Sequence[Tokens]) -> float:
    """Unsmoothed corpus BLEU-4, from 0 to 1, with one reference for each hypothesis."""
    if len(hypotheses) != len(references):
        raise ValueError(f"{len(hypotheses)} hypotheses but {len(references)} references")
    rows = np.arange(len(hypotheses))
    sizes = np.ones_like(rows)
    sentences = Sentences([*hypotheses, *references])
    replies = ReplySet([], sentences, rows, Groups(rows + len(rows), sizes), Groups(rows, sizes))
    precisions = [divide(replies.matches(n).sum(), sentences.totals(n)[rows].sum()) for n in ORDERS]
    length, reference_length = _lengths(replies)
    penalty = _brevity_penalty(length.sum(), reference_length.sum())
    return float(penalty * np.prod(precisions) ** (1 / len(ORDERS)))


def _lengths(replies: ReplySet) -> tuple[np.ndarray, np.ndarray]:
    reply, reference = replies.pair_rows
    return replies.sentences.lengths[reply], replies.sentences.lengths[reference]


def _brevity_penalty(length: np.ndarray, reference_length: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(0, 1 - reference_length / np.maximum(length, 1)))
