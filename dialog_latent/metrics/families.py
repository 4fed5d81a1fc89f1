"""One registered Metric for each family of scores, for models that want just that one."""

from typing import Any

from allennlp.training.metrics import Metric

from dialog_latent.metrics.reply_metrics import ReplyMetrics


class _Family(ReplyMetrics):
    """Takes the parameters of `ReplyMetrics`, except `names`."""

    family: str

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(names=[self.family], **kwargs)


@Metric.register("paper_bleu")
class PaperBleu(_Family):
    """Table 1's BLEU columns: `paper_bleu_avg`, `paper_bleu_max` and `paper_bleu_hm`."""

    family = "paper_bleu"


@Metric.register("sentence_bleu")
class SentenceBleu(_Family):
    """sacreBLEU's sentence BLEU: `bleu_avg`, `bleu_max` and `bleu_hm`."""

    family = "bleu"


@Metric.register("diversity")
class Diversity(_Family):
    """Table 1's `intra_n`, `inter_n`, `asl` and `ttr`, and corpus-level `distinct_n`."""

    family = "diversity"


@Metric.register("ngram_perplexity")
class NgramPerplexity(_Family):
    """Table 1's `ppl`. Needs `language_model`."""

    family = "ppl"


@Metric.register("relevance")
class Relevance(_Family):
    """`relevance`, under a pretrained sentence encoder."""

    family = "relevance"


@Metric.register("keyword_relevance")
class KeywordRelevance(_Family):
    """`keyword_relevance`, which needs no download."""

    family = "keyword_relevance"


@Metric.register("echo")
class Echo(_Family):
    """`echo`, the share of replies that repeat their query."""

    family = "echo"


@Metric.register("embedding_similarity")
class EmbeddingSimilarity(_Family):
    """`embedding_average`, `embedding_extrema` and `embedding_greedy`. Needs `word_vectors`."""

    family = "embedding"


@Metric.register("pretrained_perplexity")
class PretrainedPerplexity(_Family):
    """`lm_ppl` and `lm_ppl_ratio`, under a pretrained language model."""

    family = "lm_ppl"
