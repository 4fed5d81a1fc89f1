import math

import numpy as np
import pytest
from scipy.stats import ttest_ind

from dialog_latent.reporting import alignment, significance
from dialog_latent.reporting.comparison import Report
from dialog_latent.reporting.output import as_markdown
from dialog_latent.reporting.run import Run
from dialog_latent.reporting.system import systems_of
from dialog_latent.scoring.exchange import Exchange
from tests.reporting.runs import judged, row

CONTEXTS = np.linspace(0.1, 0.7, 50)


def verdict(*runs):
    return Report(runs).comparisons[0].verdict


def seeds(system, gains):
    return [judged(f"{system}{gain}", CONTEXTS + gain, system=system) for gain in gains]


def between(runs):
    return significance.Tests().between(*systems_of(runs), "coherence")


def test_coherence_names_the_leader_and_relevance_does_not():
    parrot = judged("parrot", CONTEXTS, metrics={"relevance": 0.9})
    sensible = judged("sensible", CONTEXTS + 0.1, metrics={"relevance": 0.1})
    text = as_markdown(Report([parrot, sensible]))
    assert text.startswith("sensible leads on coherence with 0.500, ahead of parrot with 0.400")
    assert text.index("| sensible") < text.index("| parrot")
    assert "*" not in "".join(row(text, "parrot"))

    for run in (parrot, sensible):
        del run.record.metrics["coherence"]
    assert (
        verdict(parrot, sensible) == "Coherence was not measured, so no system is named the best."
    )


def test_a_lead_within_the_noise_or_under_a_floor_is_called_so():
    first = judged("first", CONTEXTS[::-1] + 0.01, floors={"echoed": {"coherence": 0.6}})
    text = verdict(judged("second", CONTEXTS), first)
    assert "its lead over second with 0.400 may be chance" in text
    assert text.endswith("take no skill: the query, echoed (0.600).")


def test_seeds_share_a_row_with_their_mean_and_deviation():
    text = as_markdown(Report([*seeds("a", [0, 0.1, 0.2]), *seeds("b", [0, 0.02])]))
    assert row(text, "a (3 seeds)") == ["**0.500** ±0.100"]
    assert row(text, "b (2 seeds)") == ["0.410 ±0.014"]


def test_where_only_seeds_vary_the_test_is_welchs():
    ours, theirs = [0.05, 0.11, 0.2], [0, 0.03]
    expected = ttest_ind(ours, theirs, equal_var=False)
    result = between([*seeds("a", ours), *seeds("b", theirs)])
    assert result.p == pytest.approx(expected.pvalue)
    assert (result.low, result.high) == pytest.approx(expected.confidence_interval())


def test_seeds_that_agree_do_not_hide_the_noise_of_contexts():
    noisy = [judged("a", CONTEXTS[::-1] + gain, system="a") for gain in (0.01, 0.0101)]
    assert between([*noisy, *seeds("b", [0, 0.0001])]).p > 0.5


def test_records_are_tested_by_their_intervals():
    runs = [judged("a", CONTEXTS + 0.08), judged("b", CONTEXTS)]
    unpaired = between([Run(run.record) for run in runs])
    assert unpaired.p == pytest.approx(ttest_ind(CONTEXTS + 0.08, CONTEXTS).pvalue, abs=0.015)
    assert between(runs).p < 0.002
    assert significance.welch(0, [(0, math.inf)]).p == 1


def test_each_system_gets_the_whole_context_of_its_own_pair():
    def exchange(*context):
        return Exchange(context, ["Yes."], [context[0]])

    long = [exchange("a", "z", "Tea?"), exchange("z", "b", "Tea?")]
    short = [exchange("b", "tea ?"), exchange("z", "tea ?")]
    whole, _ = alignment.with_same_contexts([short, long])
    assert [(*each.context, *each.responses) for each in whole] == [
        ("z", "b", "tea ?", "b"),
        ("a", "z", "tea ?", "z"),
    ]


def test_pairs_that_a_system_lacks_are_left_out():
    tea, milk = (Exchange([query], ["Yes."], []) for query in ("Tea?", "Milk?"))
    assert alignment.on_shared_pairs([[tea, milk, tea], [tea]]) == [[tea], [tea]]
