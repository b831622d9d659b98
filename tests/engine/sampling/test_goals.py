"""Each goal's cases against a loop over phases, and the own estimate against closed forms."""

import numpy as np
import pandas as pd
import pytest

from engine.records.grid import Grid
from engine.sampling.axis import Axis
from engine.sampling.goals import Exceedance, Fill, Forecast, Mean, Percentile
from engine.sampling.plans import Plan, Schedule
from engine.sampling.smoothing import Smoother, paired_cases

MONTH = 365.2425 / 12


def cases(goal, values, plan, grid=None):
    schedule = Schedule.of(plan, Axis(grid or Grid(), 0, values.shape[1], 0), (), goal.span)
    return goal.cases(values, schedule, schedule.take(values))


def square(found):
    return np.nanmean((found.estimates - found.truths) ** 2)


@pytest.mark.parametrize("interval", [2, 7, 13])
@pytest.mark.parametrize(
    ("goal", "figure"),
    [
        (Mean(40), np.nanmean),
        (Percentile(40, 0.85), lambda x: np.nanquantile(x, 0.85)),
        (Exceedance(40, 0.3), lambda x: np.mean(x[~np.isnan(x)] > 0.3)),
        (Exceedance(40, 0.3, below=True), lambda x: np.mean(x[~np.isnan(x)] < 0.3)),
    ],
)
def test_period_figures_match_a_loop(series, goal, figure, interval):
    x = series(0.7, 210, 0)
    x[[3, 50, 51, 120]] = np.nan
    x[160:175] = np.nan  # too much for that period to have a true figure
    blocks = x[:160].reshape(4, 40)
    misses = [figure(b[phase::interval]) - figure(b) for b in blocks for phase in range(interval)]
    assert square(cases(goal, x[None], Plan(interval))) == pytest.approx(np.mean(np.square(misses)))


def test_filling_and_forecasts_match_a_loop(series):
    x, steps, lines, latest = series(0.7, 100, 1), np.arange(100), [], []
    for phase in range(6):
        times = steps[phase::6]
        lines += list((np.interp(steps, times, x[times]) - x)[times[0] : times[-1] + 1])
        latest += [x[times[times <= t - 3][-1]] - x[t] for t in range(phase + 3, 100)]
    assert square(cases(Fill(), x[None], Plan(6))) == pytest.approx(np.mean(np.square(lines)))
    assert square(cases(Forecast(3), x[None], Plan(6))) == pytest.approx(np.mean(np.square(latest)))


def test_months_and_years_follow_the_calendar(series, days):
    x = pd.Series(series(0.7, 1096, 2), pd.date_range("2010", periods=1096))
    found = cases(Mean(12 * MONTH), x.to_numpy()[None], Plan(MONTH), days)
    tenths = x[x.index.day == 10]
    assert found.truths[0, 9::30] == pytest.approx(x.groupby(x.index.year).mean())
    assert found.estimates[0, 9::30] == pytest.approx(tenths.groupby(tenths.index.year).mean())
    monthly = cases(Mean(MONTH), x.to_numpy()[None], Plan(MONTH), days)
    assert not np.isnan(monthly.estimates).any()  # February has its sample at every phase


def test_totals_are_spread_evenly_and_add_up_to_their_period(series):
    x = series(0.7, (1, 48), 3)
    assert square(cases(Mean(12), x, Plan(3, pooled=True))) < 1e-25
    assert square(cases(Mean(12), x, Plan(5, pooled=True))) > 1e-4
    windows = np.lib.stride_tricks.sliding_window_view(x[0], 3)
    assert square(cases(Fill(), x, Plan(3, pooled=True))) == pytest.approx(windows.var(1).mean())


def test_totals_of_dry_steps_are_dry(series):
    rain = np.repeat(series(0.0, (1, 40), 7).clip(min=0), 3, axis=1)
    for interval in 1, 3:
        assert square(cases(Exceedance(12, 0.0), rain, Plan(interval, pooled=True))) == 0


def own_square(goal, values, plan, noise=None):
    schedule = Schedule.of(plan, Axis(Grid(), 0, values.shape[1], 0), (), goal.span)
    if noise:
        noise = noise * np.random.default_rng(9).standard_normal(schedule.take(values).shape)
    draws = Smoother.of(values, linear=schedule.pooled).draws(values, schedule, noise, goal.ahead)
    return square(paired_cases(goal, values, draws, schedule.axis))


@pytest.mark.parametrize(("pooled", "noise"), [(False, None), (True, None), (False, 0.7)])
def test_the_own_estimate_has_the_kriging_variance(series, pooled, noise):
    steps = np.arange(300)
    gamma = 0.8 ** np.abs(steps[:, None] - steps)
    rows = np.kron(np.eye(60), np.full(5, 0.2) if pooled else np.eye(5)[0])
    among = rows @ gamma @ rows.T + (noise or 0) ** 2 * np.eye(60)
    left = (gamma - gamma @ rows.T @ np.linalg.solve(among, rows @ gamma))[100:200, 100:200]
    # A pattern that all paths share is known, and adds nothing.
    values = series(0.8, (100, 2000), 4) + 5 * np.sin(np.arange(2000) * 2 * np.pi / 5)
    plan = Plan(5, pooled=pooled)
    assert own_square(Fill(), values, plan, noise) == pytest.approx(left.trace() / 100, rel=0.04)
    if not pooled:
        assert own_square(Mean(100), values, plan, noise) == pytest.approx(left.mean(), rel=0.1)


def test_the_own_forecast_has_the_variance_of_an_autoregression(series):
    exact = np.mean(1 - 0.8 ** (2 * (2 + np.arange(4))))
    found = own_square(Forecast(2), series(0.8, (100, 2000), 5), Plan(4))
    assert found == pytest.approx(exact, rel=0.04)


def test_the_own_estimate_of_a_skewed_series_has_the_log_normal_variance(series):
    """Midway between samples the log has mean m and variance v, and E[exp(2m)] = exp(2 var m)."""
    v = 0.5 * (1 - 0.81) / 1.81
    exact = np.exp(2 * (0.5 - v) + v) * np.expm1(v) / 2
    values = np.exp(0.5**0.5 * series(0.9, (100, 2000), 6))
    assert own_square(Fill(), values, Plan(2)) == pytest.approx(exact, rel=0.1)
