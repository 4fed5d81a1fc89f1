import pytest

from dialog_latent.modules.latents.schedules import LinearAnnealing, SigmoidAnnealing


def test_the_weight_rises_along_a_sigmoid_to_its_final_value():
    schedule = SigmoidAnnealing(final=0.15, steps=100)
    weights = [float(schedule()) for _ in range(120)]
    assert weights == sorted(weights) and weights[0] < 0.001
    assert weights[49] == pytest.approx(0.075, rel=0.01)
    assert weights[99:] == pytest.approx([0.15] * 21)
    assert schedule.state_dict()["step"] == 120


def test_the_rise_ends_by_half_of_a_time_limit():
    schedule = LinearAnnealing(final=2, steps=1000)
    for share, weight in [(0, 0.002), (0.25, 1), (0.5, 2), (0.9, 2)]:
        schedule.budget_share = share
        assert float(schedule()) == pytest.approx(weight)
