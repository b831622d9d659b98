from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.decisions.advice import weigh
from engine.decisions.break_even import break_even_ratios, error_break_even, sample_break_even
from engine.decisions.costs import Costs
from engine.decisions.goal import Goal
from engine.decisions.outlook import compare_rates, with_trials
from engine.decisions.price_map import TRIAL, price_map, price_range
from engine.work import finish


@pytest.fixture(scope="module")
def outlook(slow_fit):
    rates = finish(compare_rates(slow_fit, Goal(2), 2, [1, 4], "point"))
    return finish(with_trials(slow_fit, rates))


@pytest.fixture(scope="module")
def even(outlook):
    """Prices at which keeping ties with the faster rate, and errors cost 1."""
    return Costs(1, break_even_ratios(outlook)[0], periods=2000)


def test_gain_from_a_fitted_record_is_near_the_truth(autoregression):
    series = 7 + 3 * autoregression(0.8, 300, np.random.default_rng(0))
    fit = engine.fit(engine.Record.from_arrays(np.arange(300), series), scale="linear")
    gains = engine.forecast_gain(fit, step=3, kind="point")
    assert gains.mean() == pytest.approx(9 * (0.8**2 + 0.8**4), rel=0.2)
    assert gains.min() > 0
    assert engine.forecast_gain(fit, step=3, kind="point", lead=3).mean() < 0.1 * gains.mean()


def test_extreme_prices_give_the_obvious_advice(slow_fit):
    def advice(error_cost, sample_cost, switch_cost, **more):
        return engine.advise(slow_fit, 2, "point", error_cost, sample_cost, switch_cost, 50, **more)

    cheap, dear = advice(1e6, 1e-3, 0), advice(1, 1e3, 0)
    assert (cheap.action, cheap.interval, cheap.trial_periods) == ("switch", 1, 0)
    assert (dear.action, dear.probability_wrong, dear.expected_regret) == ("keep", 0, 0)
    assert advice(1, 0, 1e9).action == "keep"
    slower = advice(1, 1e3, 0, candidate=6)
    assert (slower.action, slower.interval) == ("switch", 6)


def test_expected_costs_follow_the_formula(outlook):
    costs = Costs(3, 5, switch_cost=70, periods=40, rate_costs=((1, 2),))
    fast, now, slow = outlook.variances.mean(axis=0)
    expected = [40 * (3 * fast + 2 * 2) + 70, 40 * (3 * now + 5), 40 * (3 * slow + 2.5) + 70]
    assert [option.cost for option in weigh(outlook, costs).options[:3]] == pytest.approx(expected)


@pytest.mark.parametrize("own", [{}, {1: 0.2}, {2: 0.6}, {1: 0.2, 2: 0.6, 4: 0.9}])
@pytest.mark.parametrize("general_known", [True, False])
def test_at_a_break_even_price_a_rate_costs_what_keeping_does(outlook, own, general_known):
    costs = Costs(3, 0.7, 7, periods=400, discount=0.01, rate_costs=tuple(own.items()))

    def extra(rate, tie, factor):
        interval, price = outlook.intervals[rate], factor * tie.price
        changed = {"error_cost" if tie.of == "error" else "sample_cost": price}
        if tie.of == "own sample":
            changed = {"rate_costs": tuple((own | {interval: price}).items())}
        options = weigh(outlook, replace(costs, **changed)).options
        return options[rate].cost / options[1].cost - 1

    tried = 0
    for rate in (0, 2):
        by_sample = sample_break_even(outlook, costs, rate, general_known=general_known)
        for tie in (by_sample, error_break_even(outlook, costs, rate)):
            if tie.possible:
                tried += 1
                assert extra(rate, tie, 1) == pytest.approx(0, abs=1e-9)
                assert (extra(rate, tie, 0.9) < 0) == tie.under
    assert tried >= 2


def test_discounting_shrinks_running_costs_but_not_the_switch(outlook):
    plain = Costs(3, 5, switch_cost=70, periods=40)
    share = np.mean(1.05 ** -np.arange(1, 41))
    before, after = (
        weigh(outlook, c).options[0].cost for c in (plain, replace(plain, discount=0.05))
    )
    assert after - 70 == pytest.approx(share * (before - 70))


def test_a_close_call_with_a_long_horizon_gets_a_trial(outlook, even):
    advice = weigh(outlook, even)
    assert advice.action == "trial"
    assert advice.trial_periods == advice.trial.periods > 0
    assert advice.expected_cost == min(option.cost for option in advice.options)
    assert 0.1 < advice.trial.curve.changes[advice.trial.index] < 0.9
    assert advice.expected_regret < advice.perfect_information

    priced_out = weigh(outlook, replace(even, trial_cost=advice.perfect_information))
    assert priced_out.action != "trial"
    assert priced_out.probability_wrong > advice.probability_wrong


def test_carrying_on_is_a_trial_only_in_place_of_slowing_down(slow_fit):
    outlook = finish(
        with_trials(slow_fit, finish(compare_rates(slow_fit, Goal(2), 2, [4], "point")))
    )
    tie = break_even_ratios(outlook)[1]
    keep, wait = (weigh(outlook, Costs(1, f * tie, periods=20_000)) for f in (0.98, 1.02))
    assert (keep.action, keep.trial) == ("keep", None)
    assert (wait.action, wait.interval, wait.trial.curve.design.style) == ("trial", 4, "wait")


def test_slow_data_alone_fill_in_poorly_until_a_trial_settles_the_alias():
    cycle = 0.9 ** np.arange(60) * np.cos(2 * np.pi * 0.35 * np.arange(60))
    series, times = (
        np.convolve(np.random.default_rng(5).standard_normal(400), cycle),
        np.r_[1:240:2],
    )
    record = engine.Record.from_arrays(times, series[60:][times])
    slow_fit = engine.fit(record, scale="linear", trend="no")
    outlook = finish(compare_rates(slow_fit, Goal(1, "point", None), 2, [1], "point"))
    hindcast = slow_fit.paths(np.arange(20, 220), 400).var(axis=0).mean()
    assert outlook.variances[:, 1].mean() == pytest.approx(hindcast, rel=0.15)
    learned = finish(with_trials(slow_fit, outlook)).trials[0].learned[1]
    assert learned[0] < 0.4 < 0.8 < learned[-1] <= 1


def test_rates_of_equal_cost_are_called_a_tie(slow_fit, even):
    advice = weigh(finish(compare_rates(slow_fit, Goal(2), 2, [1], "point")), even)
    assert (advice.action, advice.tie.action) == ("keep", "switch")


def test_another_seed_gives_the_same_advice_or_a_tie(slow_fit, outlook, even):
    other, untied = finish(with_trials(slow_fit, outlook, seed=1)), []
    for factor in np.geomspace(0.2, 5, 25):
        for periods in (10, 100, 1000):
            costs = replace(even, sample_cost=factor * even.sample_cost, periods=periods)
            one, two = weigh(outlook, costs), weigh(other, costs)
            if not (one.tie or two.tie):
                untied.append(one.action)
                assert (one.action, one.interval) == (two.action, two.interval)
    assert len(untied) > 55
    assert set(untied) == {"keep", "switch", "trial"}


def test_the_map_shows_the_advice_at_each_price(outlook, even):
    costs = replace(even, switch_cost=30, trial_cost=2, periods=300)
    prices = finish(price_map(outlook, costs, price_range(outlook, costs)))
    assert set(np.unique(prices.actions)) >= {TRIAL, 0, 1, 2}
    for row in range(0, len(prices.error_costs), 9):
        for column in range(0, len(prices.sample_costs), 3):
            error, sample = prices.error_costs[row], prices.sample_costs[column]
            advice = weigh(outlook, replace(costs, error_cost=error, sample_cost=sample))
            shown = TRIAL if advice.trial_periods else outlook.intervals.index(advice.interval)
            assert prices.actions[row, column] == shown


def test_advice_does_not_depend_on_units(slow_fit, even):
    source = slow_fit.record.sources[0]
    record = engine.Record.from_arrays(source.times, 1e5 * source.values - 40)
    scaled = engine.fit(record, scale="linear", trend="no")
    one = engine.advise(slow_fit, 2, "point", 1, even.sample_cost, 5, 500)
    two = engine.advise(scaled, 2, "point", 1e-10, even.sample_cost, 5, 500)
    assert (one.action, one.trial_periods) == (two.action, two.trial_periods)
    assert one.expected_cost == pytest.approx(two.expected_cost, rel=1e-3)


def test_stated_noise_blunts_the_samples(slow_fit, outlook):
    record = slow_fit.record
    noisy = replace(slow_fit, record=record.with_source(0, replace(record.sources[0], noise=1.0)))
    blunted = finish(compare_rates(noisy, Goal(2), 2, [1, 4], "point"))
    assert (blunted.variances > outlook.variances).all()


def test_errors_hold_for_a_growing_seasonal_series_on_the_log_scale(autoregression):
    """The stated error at the latest level, against the best forecasts of the true process."""
    rng, steps = np.random.default_rng(2), np.arange(240)

    def path(steps):
        return 5 + 0.01 * steps + 0.2 * np.sin(2 * np.pi * steps / 12)

    series = np.exp(path(steps) + 0.05 * autoregression(0.6, 240, rng))
    fit = engine.fit(engine.Record.from_arrays(steps, series, period=12))
    errors = finish(compare_rates(fit, Goal(1), 1, [3], "point")).errors()

    noise, later = 0.05 * autoregression(0.6, 60_000, rng), np.arange(3, 60_000)
    level = np.exp(path(228 + later % 12))
    for error, ages in zip(errors, (1, 1 + later % 3), strict=True):
        misses = level * (np.exp(noise[later]) - np.exp(0.6**ages * noise[later - ages]))
        assert error == pytest.approx(np.sqrt(np.mean(misses**2)), rel=0.15)


@pytest.mark.parametrize(
    "wrong",
    [
        {"error_cost": -1},
        {"sample_cost": float("nan")},
        {"switch_cost": float("inf")},
        {"periods": 0},
        {"periods": float("inf")},
        {"candidate": 0},
        {"current": 1.5},
        {"lead": -1},
        {"discount": -0.1},
        {"rate_costs": {5: 1.0}},
    ],
)
def test_impossible_entries_are_refused(slow_fit, wrong):
    entries = {"error_cost": 1, "sample_cost": 1, "switch_cost": 0, "periods": 10}
    with pytest.raises(engine.MultirateError):
        engine.advise(slow_fit, 2, "point", **entries | wrong)
