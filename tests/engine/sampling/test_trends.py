import numpy as np
import pytest

import engine
from engine.sampling.plans import Plan
from engine.sampling.trends import trends_work
from engine.work import finish


@pytest.mark.parametrize("interval", [1, 10, 40])
def test_power_matches_simulation(plain_fit, series, interval):
    times = np.arange(0, 800, interval)
    slopes = np.polyfit(times, series(0.8, (4000, 800), 7)[:, times].T, 1)[0]
    found = np.mean(np.abs(slopes + 0.0015) > np.quantile(np.abs(slopes), 0.95))
    assert engine.trend_power(plain_fit, 0.0015, 800, [interval]) == pytest.approx(found, abs=0.08)


def test_with_no_trend_the_power_is_the_false_alarm_rate(weekly_fit):
    assert engine.trend_power(weekly_fit, 0, 1000, [1, 7, 30], alpha=0.1) == pytest.approx(0.1)


def test_power_smallest_trend_and_time_needed_agree(plain_fit):
    trends = finish(trends_work(plain_fit, 500, [1, 10, 50]))
    smallest = trends.smallest(0.8)
    assert (np.diff(smallest) > 0).all()
    assert trends.power(-smallest[1])[1] == pytest.approx(0.8)
    assert trends.needed(smallest[1])[1] == pytest.approx(500, rel=0.01)
    # The slope's standard error falls as the span to the power 3/2.
    assert trends.needed(smallest[1] / 8)[1] == pytest.approx(2000, rel=0.15)
    assert np.isinf(trends.needed(0)).all()


def test_noise_costs_power_and_totals_keep_it(plain_fit):
    plans = [1, Plan(20, pooled=True), 20, Plan(20, noise=2.0), 400]
    every, pooled, spot, noisy, two = finish(trends_work(plain_fit, 800, plans)).smallest()
    assert pooled == pytest.approx(every, rel=0.03)
    assert noisy == pytest.approx(5**0.5 * spot, rel=0.15)
    assert two == np.inf


def test_a_fixed_season_is_no_obstacle(totals_fit):
    """The pattern has twice the noise's size, and would cost power if it were left in."""
    exact = 2.8 * 3 * 3**0.5 * (12 / 120**3) ** 0.5
    assert finish(trends_work(totals_fit, 120, [1])).smallest() == pytest.approx(exact, rel=0.5)


def test_a_short_steady_record_is_not_charged_for_swings_that_it_does_not_show():
    """Ten years of independent quarters, and the slope that they find four times in five."""
    values = 50 + np.random.default_rng(0).standard_normal((10, 40))
    fits = [engine.fit(engine.Record.from_arrays(np.arange(40), row, period=4)) for row in values]
    powers = [engine.trend_power(fit, 2.8 * (12 / 40**3) ** 0.5, 40, [1]) for fit in fits]
    assert np.mean(powers) == pytest.approx(0.8, abs=0.12)
