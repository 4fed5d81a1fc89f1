"""How each metric is headed, rounded and ranked in a table."""

from typing import NamedTuple


class Column(NamedTuple):
    group: str
    heading: str
    title: str
    """The heading where there is no group above it."""
    digits: int = 3
    better: int = 1
    """1 if higher is better, -1 if lower is, 0 if the column is not ranked."""

    def format(self, value: float) -> str:
        return (
            f"{round(value, self.digits) + 0.0:.{self.digits}f}"  # Adding 0.0 turns -0.0 into 0.0.
        )


COLUMNS = {
    "paper_bleu_avg": Column("Paper BLEU", "Avg", "Paper BLEU avg"),
    "paper_bleu_max": Column("Paper BLEU", "Max", "Paper BLEU max"),
    "paper_bleu_hm": Column("Paper BLEU", "HM", "Paper BLEU HM"),
    "intra_1": Column("Diversity", "Intra-1", "Intra-1", 2),
    "intra_2": Column("Diversity", "Intra-2", "Intra-2", 2),
    "inter_1": Column("Diversity", "Inter-1", "Inter-1", 2),
    "inter_2": Column("Diversity", "Inter-2", "Inter-2", 2),
    "distinct_1": Column("Diversity", "Dist-1", "Dist-1"),
    "distinct_2": Column("Diversity", "Dist-2", "Dist-2"),
    "asl": Column("Diversity", "ASL", "ASL", 1, 0),
    "ttr": Column("Diversity", "TTR", "TTR"),
    "ppl": Column("Fluency", "PPL", "PPL", 1, -1),
    "lm_ppl": Column("Fluency", "LM PPL", "LM PPL", 1, -1),
    "lm_ppl_ratio": Column("Fluency", "LM ratio", "LM PPL ratio", 2, 0),
    "bleu_avg": Column("sacreBLEU", "Avg", "sacreBLEU avg"),
    "bleu_max": Column("sacreBLEU", "Max", "sacreBLEU max"),
    "bleu_hm": Column("sacreBLEU", "HM", "sacreBLEU HM"),
    "embedding_average": Column("Word vectors", "Average", "Embedding average"),
    "embedding_extrema": Column("Word vectors", "Extrema", "Embedding extrema"),
    "embedding_greedy": Column("Word vectors", "Greedy", "Embedding greedy"),
    "relevance": Column("Use of the context", "Relevance", "Relevance"),
    "keyword_relevance": Column("Use of the context", "Keyword", "Keyword relevance"),
    "echo": Column("Use of the context", "Echo", "Echo", 2, 0),
}

ON_REQUEST = ("distinct_1", "distinct_2", "bleu_avg", "bleu_max", "lm_ppl_ratio")
"""Left out of a comparison table unless named."""
WITH_INTERVAL = ("paper_bleu_hm", "relevance", "keyword_relevance")
"""Shown with their intervals even when the other columns are not."""
