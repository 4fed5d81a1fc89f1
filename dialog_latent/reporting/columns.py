"""Which metrics a table shows."""

from collections.abc import Sequence
from itertools import groupby

from dialog_latent.reporting.system import System
from dialog_latent.scoring import registry

LEADING = "coherence"
"""The only metric that orders the rows and names a leader."""
OVERVIEW = (LEADING, "bleu_hm", "inter_2", "echo", "asl")
TESTED = (LEADING, "bleu_hm", "paper_bleu_hm", "inter_2", "relevance")
ON_REQUEST = ("distinct_1", "distinct_2", "bleu_avg", "bleu_max", "lm_ppl_ratio")
"""Left out of the printed table unless named."""
WITH_INTERVAL = (LEADING, "paper_bleu_hm", "relevance", "keyword_relevance")
"""Shown with their intervals even when the other columns are not."""
FIT_ON_A4 = 10


def every_key(systems: Sequence[System]) -> list[str]:
    """The metrics that were asked for, the leading one first, and each group's together."""
    known = {key for system in systems for key in (*system.metrics, *system.missing)}
    order = dict.fromkeys([LEADING, *registry.columns(), *sorted(known)])
    keys = [key for key in order if key in known]
    groups = [registry.column(key).group for key in keys]
    return sorted(keys, key=lambda key: groups.index(registry.column(key).group))


def usual_keys(systems: Sequence[System]) -> list[str]:
    keys = every_key(systems)
    return [key for key in keys if key not in ON_REQUEST] or keys


def overview_keys(systems: Sequence[System]) -> list[str]:
    keys = every_key(systems)
    return [key for key in OVERVIEW if key in keys] or keys[: len(OVERVIEW)]


def in_pages(keys: Sequence[str]) -> list[list[str]]:
    """The keys in sets that fit across a sheet of paper, with groups kept whole where they can."""
    pages: list[list[str]] = []
    for _, members in groupby(keys, lambda key: registry.column(key).group):
        group = list(members)
        if pages and len(pages[-1]) + len(group) <= FIT_ON_A4:
            pages[-1] += group
        else:
            pages += [group[i : i + FIT_ON_A4] for i in range(0, len(group), FIT_ON_A4)]
    return pages
