"""The overlap scores that other papers report: corpus BLEU, ROUGE-L and unigram F1."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import regex
from rapidfuzz.distance import LCSseq

from dialog_latent.scoring.metric import Column, ReplyMetric, ReplyScores
from dialog_latent.scoring.registry import register
from dialog_latent.scoring.reply_set import ReplySet
from dialog_latent.scoring.statistics.statistic import Measures, Statistic, divide

# On English these are the words of the rouge-score package, which drops every other script.
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")


@register("corpus_bleu")
class CorpusBleu(ReplyMetric):
    group = "Overlap"
    columns: ClassVar = {
        "corpus_bleu": Column(
            "Corpus BLEU",
            "sacreBLEU's corpus BLEU-4 of each context's first reply, from 0 to 1.",
            digits=4,
            heading="BLEU",
        )
    }
    needs_references = True
    by_default = True

    def measure(self, replies: ReplySet) -> Measures:
        from sacrebleu.metrics import BLEU

        def formula(*sums: float) -> float:
            length, reference_length, *counts = map(int, sums)
            result = BLEU.compute_bleu(counts[:4], counts[4:], length, reference_length, "exp")
            return min(result.score / 100, 1.0)

        bleu, sentences = BLEU(tokenize="none", effective_order=True), replies.sentences
        firsts, truths = replies.replies.first().rows, replies.references
        sums = []
        for reply, references in zip(firsts, np.split(truths.rows, truths.starts[1:]), strict=True):
            ours, *theirs = (" ".join(sentences.tokens(row)) for row in (reply, *references))
            score = bleu.sentence_score(ours, theirs)
            sums.append([score.sys_len, score.ref_len, *score.counts, *score.totals])
        return {"corpus_bleu": Statistic(np.array(sums, float).T, np.vectorize(formula, [float]))}


@register("rouge")
class Rouge(ReplyMetric):
    group = "Overlap"
    columns: ClassVar = {
        "rouge_l": Column(
            "ROUGE-L", "The F1 of the longest run of words, with gaps, shared with a reference."
        ),
        "unigram_f1": Column(
            "Unigram F1", "The F1 of the words shared with a reference, in any order.", heading="F1"
        ),
    }
    needs_references = True
    by_default = True

    def each_reply(self, replies: ReplySet) -> ReplyScores:
        sentences, (ours, theirs) = replies.sentences, replies.pair_rows
        numbers: dict[str, int] = {}
        parts = [
            [numbers.setdefault(word, len(numbers)) for word in _WORD.findall(token)]
            for token in sentences.words
        ]
        rows = np.union1d(ours, theirs).tolist()
        words = {row: [n for i in sentences.id_lists[row] for n in parts[i]] for row in rows}
        # The longest common subsequence of two sorted lists is all that they share.
        bags = {row: sorted(each) for row, each in words.items()}
        pairs = list(zip(ours.tolist(), theirs.tolist(), strict=True))
        return {
            key: replies.best_of_each_reply(_f1([(lists[a], lists[b]) for a, b in pairs]))
            for key, lists in (("rouge_l", words), ("unigram_f1", bags))
        }


def _f1(pairs: Sequence[tuple[list[int], list[int]]]) -> np.ndarray:
    shared = np.array([LCSseq.similarity(ours, theirs) for ours, theirs in pairs])
    return divide(2 * shared, np.array([len(ours) + len(theirs) for ours, theirs in pairs]))
