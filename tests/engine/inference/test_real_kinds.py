"""The kinds of series that people really have, each made here with a known truth."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

from engine import MultirateError, Record, fit
from engine.inference.causes import Shock
from engine.inference.diagnostics.checks import findings
from engine.inference.diagnostics.doubts import doubts
from engine.inference.diagnostics.peaks import find_peaks
from engine.work import finish


def plain(values, **options):
    return Record.from_arrays(np.arange(len(values)), values, **options)


def red(count, phi, seed=0):
    noise = np.random.default_rng(seed).normal(size=count + 200) * np.sqrt(1 - phi**2)
    return signal.lfilter([1], [1, -phi], noise)[200:]


def topics(result):
    return [doubt.topic for doubt in doubts(result)]


def test_next_years_rain_is_like_that_of_the_past():
    random = np.random.default_rng(1)
    rain = ((random.random(1095) < 0.3) * random.gamma(0.7, 8, 1095)).round(1)
    result = fit(plain(rain))
    year = result.predict([1094, 1094 + 365], width=365, kind="sum")
    assert year.lower[0] == year.upper[0] == pytest.approx(rain[-365:].sum())
    assert year.centre[1] == pytest.approx(rain.sum() / 3, rel=0.15)
    assert 0.25 < (year.upper[1] - year.lower[1]) / year.centre[1] < 0.9
    paths = result.paths(np.arange(1095, 1460), 200)
    assert np.mean(paths == 0) == pytest.approx(np.mean(rain == 0), abs=0.05)
    assert paths.sum(axis=1).mean() == pytest.approx(year.centre[1], rel=0.06)


def test_showers_that_start_and_stop_abruptly_keep_their_mean_and_their_dry_hours():
    random = np.random.default_rng(0)
    wet = np.repeat(np.arange(400) % 2, random.geometric(np.tile([0.03, 0.25], 200)))[:1200]
    rain = (wet * random.gamma(0.7, 2, 1200)).round(1)
    result = fit(plain(rain))
    month = result.predict([1300 + 720], width=720, kind="mean")
    assert month.centre == pytest.approx(rain.mean(), rel=0.2)
    paths = result.paths(np.arange(1300, 1700), 200)
    assert paths.mean() == pytest.approx(rain.mean(), rel=0.3)
    assert np.mean(paths > 0) == pytest.approx(np.mean(rain > 0), abs=0.03)
    assert "Autocorrelation" not in [found.topic for found in finish(findings(result))]


def test_totals_of_rain_on_a_finer_step_are_forecast_at_their_mean():
    random = np.random.default_rng(0)
    rain = (random.random(2400) < 0.04) * random.gamma(0.7, 5, 2400)
    totals = rain.reshape(-1, 30).sum(axis=1).round(1)
    result = fit(Record.from_arrays(np.arange(29, 2400, 30), totals, 30, "sum"))
    year = result.predict([2759], width=360, kind="sum")
    assert year.centre == pytest.approx(12 * totals.mean(), rel=0.15)


def test_the_mean_of_a_quiet_baseline_with_spikes_counts_the_spikes():
    random = np.random.default_rng(0)
    x = 1 + random.random(500) / 10 + (random.random(500) < 0.08) * random.gamma(1, 30, 500)
    result = fit(plain(x.round(2)))
    mean = result.predict([599], width=100, kind="mean")
    assert mean.centre == pytest.approx(x.mean(), rel=0.15)
    assert mean.upper - mean.lower == pytest.approx(3.3 * x.std() / 10, rel=0.3)
    assert result.predict([520]).centre < 1.5


def test_a_limit_that_many_values_pass_is_no_bound():
    counts = np.random.default_rng(4).lognormal(6, 1.6, 150).round()
    result = fit(plain(counts.clip(max=2400), censored=1 * (counts > 2400)))
    assert result.bounds == (0, np.inf) and result.predict([155]).upper > 2400


@pytest.mark.parametrize(("chance", "upper"), [(0.07, np.inf), (0.4, 1)])
def test_zeros_and_ones_are_counts_unless_twos_are_missing(chance, upper):
    assert fit(plain(np.random.default_rng(5).random(100) < chance)).bounds == (0, upper)


@pytest.mark.parametrize("rate", [0.15, 0.6])
def test_sparse_counts_keep_their_rate_and_have_no_cycle(rate):
    counts = np.random.default_rng(2).poisson(rate, 240).astype(float)
    result = fit(plain(counts, period=12))
    band = result.predict(np.arange(240, 252))
    assert band.centre.mean() == pytest.approx(counts.mean(), rel=0.4) and not band.lower.any()
    assert result.predict([251], width=12, kind="mean").centre == pytest.approx(rate, rel=0.4)
    assert not (result.paths([245], 50) % 1).any() and not find_peaks(result)


def test_the_mean_of_a_skewed_series_is_not_its_median():
    x = np.exp(red(3000, 0.5))
    result = fit(Record.from_arrays(np.arange(0, 3000, 5), x[::5]))
    band = result.predict([2999], width=3000, kind="mean")
    assert band.lower < x.mean() < band.upper and band.centre > 1.4 * np.median(x)


@pytest.mark.parametrize(("options", "settings"), [({"unit": "%"}, {}), ({}, {"upper_bound": 100})])
def test_a_share_never_passes_its_bound(options, settings):
    share = 100 / (1 + np.exp(1 - np.arange(100) / 22 + 0.05 * red(100, 0.5)))
    result = fit(plain(share, **options), **settings)
    band = result.predict(np.arange(100, 200), 0.99)
    assert result.bounds == (0, 100) and band.upper.max() <= 100 and band.centre[-1] > 99
    assert result.paths(np.arange(100, 200), 50).max() <= 100


def test_a_sensor_that_saturates_shows_its_bound():
    result = fit(plain((7 + 2 * red(200, 0.6)).clip(max=9.5)))
    assert result.bounds[1] == result.predict([230], 0.99).upper[0] == 9.5


def test_bounds_that_the_values_break_are_refused():
    with pytest.raises(MultirateError, match="outside the bounds"):
        fit(plain(50 + red(50, 0.5)), upper_bound=50)


def test_a_straight_line_goes_on():
    band = fit(plain(3 + 4.0 * np.arange(20), period=12)).predict([31])
    assert band.centre == pytest.approx(127, abs=0.5) and band.upper - band.lower < 6


@pytest.mark.parametrize("side", [-1, 1])
def test_a_limit_that_changes_is_no_trend(side):
    x = np.exp(0.7 * red(240, 0.3))
    limits = np.where(np.arange(240) < 120, *((1.3, 0.6) if side < 0 else (2.0, 1.2)))
    hidden = side * (x - limits) > 0
    result = fit(plain(np.where(hidden, limits, x), censored=side * hidden))
    halves = result.predict([119, 239], width=120, kind="mean").centre
    np.testing.assert_allclose(halves, x.reshape(2, -1).mean(axis=1), rtol=0.15)
    band = result.predict(np.flatnonzero(hidden))
    assert np.all(side * (np.array([band.lower, band.upper]) - limits[hidden]) >= 0)
    assert "Bounds" in topics(result)


def test_a_seen_period_has_no_band_even_if_seen_as_totals(sales, sampled):
    x = sales(72)
    band = fit(sampled(x, 3, 16, "sum", 12)).predict([11, 53, 13], width=12, kind="sum")
    np.testing.assert_allclose(band.centre[:2], [x[:12].sum(), x[42:54].sum()])
    assert np.array_equal(band.lower[:2], band.upper[:2]) and band.lower[2] < band.upper[2]


@pytest.fixture(scope="module")
def well():
    """Daily levels, and a record of every 28th."""
    x = 50 + signal.lfilter([0.05], [1, -0.95], red(2800, 0.97))
    return x, replace(Record.from_arrays(np.arange(0, 2800, 28), x[::28]), seasons=(7.0,))


def test_the_hindcast_is_smooth_and_beats_straight_lines(well):
    x, record = well
    days, result = np.arange(2773), fit(record)
    band = result.predict(days)
    lines = np.interp(days, days[::28], x[::28])
    assert np.array_equal(band.centre[::28], x[::28]) and not result.lines
    assert np.abs(np.diff(band.centre, 2)).max() < 0.7 * np.abs(np.diff(lines, 2)).max()
    assert np.std(band.centre - x[days]) < np.std(lines - x[days])
    assert np.mean((band.lower <= x[days]) & (x[days] <= band.upper)) > 0.85


def test_a_finer_base_step_changes_no_result(well):
    readings = well[0][::28]
    bands = [
        fit(Record.from_arrays(step * np.arange(100), readings)).predict(step * times // 2)
        for step in (4, 28)
        for times in [np.array([41, 101, 200, 210])]
    ]
    widths = [band.upper - band.lower for band in bands]
    assert np.all(np.abs(bands[0].centre - bands[1].centre) < 0.05 * widths[0])
    np.testing.assert_allclose(*widths, rtol=0.1)


def test_a_peak_in_slow_data_keeps_even_odds_on_a_fine_grid(cycle):
    result = fit(Record.from_arrays(6 * np.arange(200), cycle(0.25, 0.93).values(200)))
    aliases = np.array([1, 3, 5, 7, 9, 11]) / 24
    highest = result.log_spectrum_draws(aliases).argmax(axis=1)
    np.testing.assert_allclose(np.bincount(highest) / len(highest), 1 / 6, atol=0.08)


@pytest.mark.parametrize(("phi", "falls"), [(0.7, True), (-0.5, False)])
def test_slow_values_that_alternate_are_not_taken_for_a_falling_spectrum(phi, falls):
    result = fit(Record.from_arrays(np.arange(0, 360, 3), red(360, phi, seed=5)[::3]))
    low, high = result.log_spectrum([0.02, 0.48]).centre
    assert (low > high) == falls


def test_yearly_totals_show_no_season():
    years = 1000 * np.exp(np.cumsum(0.04 + 0.03 * red(30, 0)))
    result = fit(Record.from_arrays(np.arange(3, 120, 4), years, 4, "sum", period=4))
    quarters = result.predict(np.arange(120)).centre
    away = (quarters[1:-1] / ((quarters[:-2] + quarters[2:]) / 2))[3:-3].reshape(-1, 4)
    assert not result.shares.season and np.abs(away.mean(axis=0) - 1).max() < 0.002


def test_a_stuck_sensor_is_pointed_out_and_a_dry_spell_is_not():
    x = 20 + red(200, 0.8)
    assert topics(fit(plain(np.r_[x, np.full(40, x[-1])]))) == ["Stuck"]
    assert not topics(fit(plain(np.r_[(x - 20).clip(min=0), np.zeros(40)])))


def test_a_sensor_that_dies_at_zero_is_stuck():
    assert "Stuck" in topics(fit(plain(np.r_[7.5 + red(170, 0.5) / 5, np.zeros(30)])))


def test_a_direction_is_refused_with_the_cause():
    record = plain((360 + 30 * red(100, 0.8)) % 360, name="Wind direction", unit="deg")
    with pytest.raises(MultirateError, match="359° and 1°"):
        fit(record)


def test_memory_follows_the_values_and_not_the_span():
    times, x = np.r_[:60, 30_000_000:30_000_060], 10 + red(120, 0.7)
    fit(plain(x)).predict([130])
    tracemalloc.start()
    band = fit(Record.from_arrays(times, x)).predict([61, 30_000_061])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6 and np.all((band.lower < 10) & (band.upper > 10))


def test_bands_follow_a_seasonal_variance():
    days = np.arange(1200)
    sds = np.exp(0.8 * np.cos(2 * np.pi * days / 50))
    x = sds * red(1200, 0.2)
    band = fit(plain(x[:1000], period=50)).predict(days[1000:])
    assert np.corrcoef(band.upper - band.lower, sds[1000:])[0, 1] > 0.95
    inside = (band.lower < x[1000:]) & (x[1000:] < band.upper)
    assert min(inside[sds[1000:] > 1].mean(), inside[sds[1000:] < 1].mean()) > 0.8


def test_bands_follow_a_variance_that_has_drifted():
    x = red(500, 0.0) * np.interp(np.arange(500), [200, 400], [4, 1])
    band = fit(plain(x)).predict([500])
    assert (band.upper - band.lower) / 3.29 == pytest.approx(1.2, abs=0.5)


def test_bands_allow_for_heavy_tails():
    x = np.random.default_rng(3).standard_t(3.5, 6000)
    result = fit(plain(x[:2000]))
    for level, slack in (0.5, 0.04), (0.99, 0.006):
        band = result.predict([2010], level)
        assert np.mean((band.lower < x) & (x < band.upper)) == pytest.approx(level, abs=slack)


def test_totals_of_a_very_skewed_series_give_a_hindcast_of_their_own_size():
    x = np.exp(3 * red(2400, 0.9, 1))
    totals = x.reshape(-1, 6).sum(axis=1)
    band = fit(Record.from_arrays(np.arange(5, 2400, 6), totals, 6, "sum")).predict(np.arange(2430))
    np.testing.assert_allclose(band.centre[:2400].reshape(-1, 6).sum(axis=1), totals, rtol=1e-6)
    assert 0 <= band.centre.min() < band.centre.max() <= totals.max()


@pytest.mark.parametrize(("weekend", "seasons"), [(0, (24,)), (1.5, (24, 168))])
def test_a_long_hourly_record_has_a_week_only_if_it_shows_one(weekend, seasons):
    hours = np.arange(5000)
    x = red(5000, 0.9) + np.sin(2 * np.pi * hours / 24) - weekend * (hours % 168 >= 120)
    assert fit(replace(plain(x), seasons=(24.0, 168.0))).seasons == seasons


def test_what_came_before_a_level_shift_does_not_smear_the_means_after_it():
    random = np.random.default_rng(0)
    x = np.r_[0.1 + random.random(150) / 10, 100 + 3 * random.normal(size=100)]
    result = fit(plain(x), scale="linear", lower_bound=0, shocks=[Shock(150)])
    assert result.predict([299], width=30, kind="mean").centre == pytest.approx(100, rel=0.05)


def test_a_wild_value_stays_out_of_the_mean_of_a_series_with_zeros():
    x = (1.6 + red(300, 0.3)).clip(min=0).round(2)
    result = fit(plain(np.where(np.arange(300) == 100, 9999, x)))
    mean = result.predict([399], width=50, kind="mean").centre
    assert len(result.shocks) == 1 and mean == pytest.approx(x.mean(), rel=0.15)
