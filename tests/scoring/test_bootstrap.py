import numpy as np
import pytest

from dialog_latent.scoring.statistics.bootstrap import intervals, paired_test
from dialog_latent.scoring.statistics.statistic import mean

VALUES = np.random.default_rng(0).normal(size=400)


def test_interval_matches_the_normal_approximation():
    margin = 1.96 * VALUES.std() / 20
    expected = [VALUES.mean() - margin, VALUES.mean() + margin]
    assert intervals({"x": mean(VALUES)})["x"] == pytest.approx(expected, abs=0.1 * margin)


def test_one_context_gives_no_interval_and_no_test():
    one = {"x": mean(VALUES[:1])}
    assert intervals(one) == paired_test(one, one) == {}


def test_pairing_finds_a_shift_that_the_intervals_hide():
    result = paired_test({"x": mean(VALUES + 0.01)}, {"x": mean(VALUES)})["x"]
    assert result.difference == pytest.approx(0.01)
    assert result.low > 0
    assert result.p < 0.002


def test_a_system_does_not_differ_from_itself():
    assert paired_test({"x": mean(VALUES)}, {"x": mean(VALUES)})["x"] == (0, 0, 0, 1)


def test_equally_good_systems_rarely_differ():
    noise = np.random.default_rng(1).normal(size=(2, 200, 100))
    ours, theirs = ({str(i): mean(values) for i, values in enumerate(each)} for each in noise)
    assert 0.01 < np.mean([each.p < 0.05 for each in paired_test(ours, theirs).values()]) < 0.1
