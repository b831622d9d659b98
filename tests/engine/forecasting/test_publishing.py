from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.forecasting.benchmarking import benchmarked, denton, summing
from engine.forecasting.outlook import next_due, observed, periods_to
from engine.forecasting.publishing import publish
from engine.records.record import Grid, Record
from engine.work import finish

MONTHS = Grid("month", 1, 480)


def monthly(years, seed=0):
    steps, noise = np.arange(12 * years), np.random.default_rng(seed).normal(size=(2, 12 * years))
    level = 100 * np.exp(0.01 * steps + 0.01 * noise[0].cumsum() + 0.005 * noise[1])
    return level * (1 + 0.3 * np.cos(steps * np.pi / 6)), level


def at_widths(grid=MONTHS, kind="sum", **values):
    """w12=[...] are values of twelve steps."""
    parts = [
        Record.from_arrays(width * np.arange(1, len(own) + 1) - 1, own, width, kind).sources[0]
        for width, own in ((int(name[1:]), own) for name, own in values.items())
    ]
    return Record(tuple(parts), grid, seasons=(12.0,))


@pytest.mark.parametrize("shift", [0, -150])
def test_denton_is_the_constrained_least_squares_solution(shift):
    values = monthly(4)[0] + shift
    sums = summing(np.array([0, 12, 24]), np.full(3, 12), np.ones(48))
    totals = sums @ values + [30, -10, 50]
    moves = np.diag(values if shift == 0 else np.ones(48))
    walk = moves @ (np.minimum.outer(np.arange(48), np.arange(48)) + 1e7) @ moves
    dense = sums.toarray()
    wanted = values + walk @ dense.T @ np.linalg.solve(
        dense @ walk @ dense.T, totals - sums @ values
    )
    np.testing.assert_allclose(denton(values, sums, totals), wanted, atol=1e-4)


@pytest.mark.parametrize("kind", ["sum", "mean"])
def test_every_rate_is_benchmarked_to_the_slowest(kind):
    months, gather = monthly(4)[0], getattr(np, kind)
    years = gather(months[:36].reshape(-1, 12), axis=1)
    quarters = gather(months[:24].reshape(-1, 3), axis=1)
    assert benchmarked(at_widths(kind=kind, w1=months, w3=quarters, w12=years)) is None
    record = at_widths(kind=kind, w1=months, w3=1.02 * quarters, w12=1.05 * years)
    found = benchmarked(record)
    np.testing.assert_allclose(found.record.sources[0].values, 1.05 * months)
    np.testing.assert_allclose(found.record.sources[1].values, 1.05 * quarters)
    assert found.largest == pytest.approx(0.05, abs=0.003)


def test_rounding_and_noisy_totals_move_nothing():
    months = monthly(3)[0]
    years = months.reshape(-1, 12).sum(axis=1)
    assert benchmarked(at_widths(w1=months.round(), w12=years.round())) is None
    record = at_widths(w1=months, w12=1.1 * years)
    assert benchmarked(record.with_source(1, replace(record.sources[1], noise=50))) is None


def test_the_next_value_due_is_like_the_last():
    yearly = next_due(at_widths(w12=[1.0, 2, 3]))
    assert (yearly.starts.tolist(), yearly.ends.tolist()) == ([36], [47])
    days = Record.from_arrays([30, 58, 89], [1.0, 2, 3], [31, 28, 31], "sum", grid=Grid("day"))
    assert next_due(days).widths.tolist() == [30]


def test_a_hindcast_does_not_cross_a_long_outage():
    record = Record.from_arrays(np.r_[:60, 10**7 : 10**7 + 60], monthly(10)[0])
    assert periods_to(record, record.length).ends.tolist() == list(range(10**7, 10**7 + 61))


def test_a_period_is_observed_only_if_values_tile_it():
    record = at_widths(w1=np.arange(8.0), w6=[15.0, 60])
    np.testing.assert_array_equal(
        observed(record, periods_to(record, 12, "3 months"))[0], [3, 12, np.nan, np.nan, np.nan]
    )
    np.testing.assert_array_equal(
        observed(record, periods_to(record, 12, "6 months", "mean"))[0], [2.5, 10, np.nan]
    )


def with_limits(record, limit):
    *slow, fast = sorted(record.sources, key=lambda source: -source.widths[0])
    fast = replace(
        fast, values=fast.values.clip(limit), censored=-(fast.values < limit).astype(int)
    )
    return replace(record, sources=(*slow, fast))


def test_a_limit_is_no_measurement_and_no_part_of_a_sum():
    record = with_limits(at_widths(w1=np.arange(6.0), w3=[3.0, 12]), 1.5)
    assert benchmarked(record) is None
    values, sides = observed(record, periods_to(record, 6))
    np.testing.assert_array_equal(values[:3], [1.5, 1.5, 2])
    np.testing.assert_array_equal(sides[:3], [-1, -1, 0])
    quarters = periods_to(record, 6, "3 months")
    np.testing.assert_array_equal(observed(record, quarters)[0], [3, 12, np.nan])


def test_growth_from_a_limit_has_a_band():
    values = np.random.default_rng(0).lognormal(size=40)
    record = with_limits(at_widths(w1=values), 0.7)
    found = finish(publish(engine.fit(record), periods_to(record, 41), 0.9))
    measured = (values[1:] >= 0.7) & (values[:-1] >= 0.7)
    np.testing.assert_array_equal((found.on_last.upper == found.on_last.lower)[1:40], measured)


def test_benchmarking_keeps_dry_days_dry_and_makes_none_negative():
    rain = np.random.default_rng(0).exponential(size=(6, 10)) * (np.arange(10) % 3 == 0)
    rain[[1, 4]] = 0
    totals = rain.sum(axis=1) * [0.02, 1, 6, 0, 1, 0.02] + [0, 0, 0, 0, 2, 0]
    sums = summing(10 * np.arange(6), np.full(6, 10), np.ones(60))
    moved = denton(rain.ravel(), sums, totals).reshape(6, 10)
    np.testing.assert_allclose(moved.sum(axis=1), totals)
    np.testing.assert_allclose(moved[4], 0.2)
    assert moved.min() == 0
    assert not np.delete(moved * (rain == 0), 4, axis=0).any()


def test_the_adjusted_series_has_no_season_and_keeps_each_year():
    values, level = monthly(11)
    record = at_widths(w1=values[:120])
    found = finish(publish(engine.fit(record), periods_to(record, 131), 0.9))
    parts = found.trend + found.season + found.remainder + sum(found.effects.values())
    np.testing.assert_allclose(parts[:120], values[:120])
    years = (band.centre.reshape(-1, 12).sum(axis=1) for band in (found.adjusted, found.estimate))
    np.testing.assert_allclose(*years)
    np.testing.assert_allclose(found.adjusted.centre[:120], level[:120], rtol=0.02)
    growth = values[12:] / values[:-12] - 1
    for part in vars(found.on_year).values():
        np.testing.assert_allclose(part[12:120], growth[:108], atol=1e-9)
    # With the year before known, the band of growth is that of the forecast itself.
    wanted = found.estimate.upper[120:] / values[108:120] - 1
    np.testing.assert_allclose(found.on_year.upper[120:], wanted, atol=0.015)
    assert np.ptp(found.on_last.centre[120:]) < 0.01
