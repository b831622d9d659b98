import numpy as np
import pytest
from scipy import signal, stats
from statsmodels.tsa import seasonal, stattools

from engine.errors import MultirateError
from engine.forecasting.exploring.correlation import correlogram
from engine.forecasting.exploring.distribution import distribution
from engine.forecasting.exploring.quiet import quietly
from engine.forecasting.exploring.seasons import pattern, repeats
from engine.forecasting.exploring.series import prepare, rates
from engine.forecasting.exploring.smoothing import response, smooth
from engine.forecasting.exploring.stationarity import stationarity
from engine.forecasting.settings import Preparation
from engine.records.record import Record

NAN = np.nan


def normals(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def test_fast_totals_are_added_up_to_the_slow_rate_only_where_they_are_whole():
    times, widths = np.r_[2:30:3, 30:34, 35:39], np.repeat([3, 1], [10, 8])
    slow, fast = rates(Record.from_arrays(times, np.arange(18.0), widths, "sum"))
    np.testing.assert_array_equal(slow.values, [*range(10), 33, NAN, 48])
    np.testing.assert_array_equal(slow.times, np.r_[2:39:3])
    np.testing.assert_array_equal(fast.values, [10, 11, 12, 13, NAN, 14, 15, 16, 17])


def test_slow_readings_join_the_fast_rate_with_gaps():
    times = np.r_[0:80:2, 80:120]
    fast, slow = rates(Record.from_arrays(times, times**2.0))
    np.testing.assert_array_equal(fast.observed, times**2.0)
    assert len(fast.values) == 120
    np.testing.assert_array_equal(slow.values, np.r_[0:120:2] ** 2.0)


def test_calendar_months_on_a_daily_grid_are_evenly_spaced_values():
    days = np.tile([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31], 3)
    keep = np.r_[0:5, 7:36]
    record = Record.from_arrays(np.cumsum(days)[keep] - 1, keep * 1.0, days[keep], "mean", 365.25)
    (series,) = rates(record)
    np.testing.assert_allclose(series.values, [0, 1, 2, 3, 4, NAN, NAN, *range(7, 36)])
    assert series.season(record) == 12


def test_transforms_leave_the_record_alone():
    values = np.exp(0.1 * np.arange(24) + np.tile([0, 1, 0, -1], 6))
    record = Record.from_arrays(np.arange(24), values, period=4)
    growth = prepare(record, Preparation(log=True, lag="4 steps"))
    np.testing.assert_allclose(growth.values, [NAN] * 4 + [0.4] * 20)
    np.testing.assert_allclose(
        prepare(record, Preparation(difference=True)).observed, np.diff(values)
    )
    np.testing.assert_allclose(
        prepare(record, Preparation(detrend=True)).values, signal.detrend(values)
    )
    np.testing.assert_array_equal(record.sources[0].values, values)
    with pytest.raises(MultirateError, match="above zero"):
        prepare(Record.from_arrays(np.arange(24), values - 1), Preparation(log=True))


def test_the_usual_rate_is_the_one_that_covers_the_record():
    for times, step in ((np.r_[0:7000:14, 7000:9000], 14), (np.r_[0:40:2, 40:300], 1)):
        record = Record.from_arrays(times, normals(len(times)))
        assert prepare(record, Preparation()).step == step
        assert prepare(record, Preparation(interval="1 step")).step == 1


def test_the_seasonal_pattern_matches_statsmodels():
    values = np.cumsum(normals(100)) + np.resize(5 * normals(12, 1), 100)
    theirs = seasonal.seasonal_decompose(values, period=12).seasonal
    np.testing.assert_allclose(pattern(values, 12), theirs, atol=1e-12)
    record = Record.from_arrays(np.arange(100), values, period=12)
    np.testing.assert_allclose(prepare(record, Preparation(deseason=True)).values, values - theirs)


def test_a_season_is_found_under_a_trend_and_seldom_invented():
    noises, season = normals((200, 120)), 3 * np.sin(np.arange(120) * np.pi / 6)
    for rows in (noises, np.cumsum(noises + 1, axis=1)):
        assert np.mean([repeats(row, 12) for row in rows]) <= 0.05
        assert np.mean([repeats(row + season, 12) for row in rows]) >= 0.95


def test_sparse_and_dense_stretches_weigh_alike_in_a_moving_average():
    values = np.sin(np.arange(600) * np.pi / 50)
    values[:300][np.arange(300) % 5 > 0] = NAN
    np.testing.assert_allclose(smooth(values, "centred", 100)[50:-50], 0, atol=0.01)


def test_acf_and_pacf_match_statsmodels():
    values = signal.lfilter([1], [1, -1.5, 0.75], normals(300))
    ours = correlogram(values, 20)
    with quietly():
        acf, limits = stattools.acf(values, nlags=20, alpha=0.05)[:2]
    np.testing.assert_allclose(ours.acf, acf[1:], atol=1e-12)
    np.testing.assert_allclose(ours.acf_limit, (limits[:, 1] - acf)[1:], atol=1e-12)
    np.testing.assert_allclose(ours.pacf, stattools.pacf(values, 20, "ywm")[1:], atol=1e-10)


def test_gaps_neither_shrink_the_acf_nor_narrow_its_band():
    gaps = np.where(np.random.default_rng(1).random(20_000) < 0.4, NAN, 0)
    memory = correlogram(signal.lfilter([1], [1, -0.8], normals(20_000)) + gaps, 3)
    np.testing.assert_allclose(memory.acf, [0.8, 0.64, 0.512], atol=0.03)
    white = correlogram(normals(20_000) + gaps, 400)
    assert np.mean(np.abs(white.pacf) < white.pacf_limit) == pytest.approx(0.95, abs=0.04)


@pytest.mark.parametrize(
    ("smoother", "window", "expected"),
    [
        ("centred", 3, [NAN, 3, 5, 6, 5, NAN]),
        ("centred", 2, [NAN, 2.75, 5.25, 6.25, 5, NAN]),
        ("trailing", 2, [NAN, 1.5, 4, 6.5, 6, 4]),
        ("median", 3, [NAN, 2, 6, 6, 5, NAN]),
        ("exponential", 3, [1, 1.5, 3.75, 5.375, 5.1875, 4.09375]),
    ],
)
def test_smoothers_by_hand(smoother, window, expected):
    np.testing.assert_allclose(smooth(np.array([1.0, 2, 6, 7, 5, 3]), smoother, window), expected)


def test_a_smoother_skips_gaps_but_does_not_bridge_long_ones():
    values = np.array([1, NAN, 3, NAN, NAN, NAN, 7, 8])
    np.testing.assert_array_equal(smooth(values, "centred", 3), [NAN, 2, *[NAN] * 4, 7.5, NAN])


@pytest.mark.parametrize("smoother", ["centred", "trailing", "exponential"])
@pytest.mark.parametrize("window", [4, 7])
def test_the_response_is_what_happens_to_a_cycle(smoother, window):
    kept = smooth(np.cos(0.2 * np.pi * np.arange(400)), smoother, window)[200:300]
    assert response(smoother, window, np.array([0.1]))[0] == pytest.approx(kept.std() * 2**0.5)


def test_histogram_and_qq_plot():
    values = np.round(3 + 2 * normals(5000))
    shape = distribution(values, resolution=1.0)
    assert shape.density @ np.diff(shape.edges) == pytest.approx(1)
    assert (shape.density[3:-3] > 0).all()
    np.testing.assert_allclose(
        shape.normal_quantiles,
        stats.norm.ppf(shape.probabilities, values.mean(), values.std(ddof=1)),
    )
    assert (shape.quantiles[0], shape.quantiles[-1]) == (values.min(), values.max())


@pytest.mark.parametrize(("count", "runs"), [(400, 20), (30_000, 3)])
def test_stationarity_verdicts_are_mostly_right(count, runs):
    noises = normals((runs, count))
    for verdict, rows in (
        ("stationary", noises),
        ("wanders", np.cumsum(noises, axis=1)),
        ("trend", noises + np.linspace(0, 20, count)),
    ):
        assert np.mean([stationarity(row).verdict == verdict for row in rows]) >= 0.8
    assert stationarity(noises[0, :5]) is None
