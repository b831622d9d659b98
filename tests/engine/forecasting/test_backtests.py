from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

from engine.band import Band
from engine.errors import MultirateError
from engine.forecasting.backtests.backtest import RIVALS, backtest
from engine.forecasting.backtests.bounds import limits_at
from engine.forecasting.backtests.hidden_values import hide, hindcast_test
from engine.forecasting.backtests.rivals import Task
from engine.forecasting.backtests.scores import FIT, Scores
from engine.forecasting.exploring.series import Series, rates
from engine.inference.causes import Causes
from engine.inference.settings import FitSettings
from engine.records.record import Record
from engine.work import finish

NAN = np.nan
SETTINGS = FitSettings(scale="linear")


def normals(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def seasonal(count, seed=0):
    return 50 + np.resize([6.0, -2, -8, 4], count) + normals(count, seed)


def pairs_then_singles(values, pairs=10):
    slow, fast = values[: 2 * pairs].reshape(-1, 2).sum(axis=1), values[2 * pairs :]
    times = np.r_[1 : 2 * pairs : 2, 2 * pairs : len(values)]
    widths = np.repeat([2, 1], [pairs, len(fast)])
    return Record.from_arrays(times, np.r_[slow, fast], widths, "sum", period=4)


def forecast(name, values, season=0, horizon=3):
    count = len(values)
    series = Series(np.array(values, float), np.arange(count), np.ones(count, int), "point", 1.0)
    return finish(RIVALS[name](Task(series, season, horizon, 0.9)))


def test_no_method_sees_past_its_origin():
    values = seasonal(68)
    honest = finish(backtest(pairs_then_singles(values), SETTINGS, origins=2))
    last_seen = honest.series.times[honest.origins[-1]]
    values[last_seen + 1 :] = 1000 * normals(67 - last_seen, 1)
    changed = finish(backtest(pairs_then_singles(values), SETTINGS, origins=2))
    before, after = ({s.name: s.band for s in run.scores.ranked} for run in (honest, changed))
    assert set(before) == {FIT, *RIVALS}
    for name, band in before.items():
        for part in ("centre", "lower", "upper"):
            np.testing.assert_array_equal(getattr(band, part)[-1], getattr(after[name], part)[-1])
        assert not np.allclose(band.centre[0], after[name].centre[0])
    errors = {score.name: score.error for score in honest.scores.ranked}
    assert max(errors[n] for n in (FIT, "ETS", "ARIMA", "Seasonal naive")) < errors["Naive"] / 2


@pytest.mark.parametrize("settled", [1, 2000])
def test_no_forecast_uses_an_indicator_from_after_its_origin(monkeypatch, settled):
    monkeypatch.setattr("engine.forecasting.backtests.backtest.RIVALS", {"Naive": RIVALS["Naive"]})
    monkeypatch.setattr("engine.forecasting.backtests.backtest.SETTLED_VALUES", settled)
    x = normals(70, 3)
    record = Record.from_arrays(np.arange(66), 3 * x[:66] + 0.1 * normals(66))

    def run():
        causes = Causes((Record.from_arrays(np.arange(70), x),))
        return finish(backtest(record, SETTINGS, 2, 2, causes))

    honest = run()
    x[honest.origins[0] + 1 :] += 100
    np.testing.assert_array_equal(run().scores.fit.band.centre, honest.scores.fit.band.centre)


def test_origins_fall_in_the_later_half_and_at_every_phase(monkeypatch):
    monkeypatch.setattr("engine.forecasting.backtests.backtest.RIVALS", {"Naive": RIVALS["Naive"]})
    record = Record.from_arrays(np.arange(72), seasonal(72), period=4)
    found = finish(backtest(record, FitSettings("linear-bayes"), origins=4))
    assert sorted(found.origins % 4) == [0, 1, 2, 3]
    assert found.origins.min() >= 35
    np.testing.assert_array_equal(found.scores.actual[0], seasonal(72)[-4:])


def test_simple_rules_by_hand():
    values = [1, 5, 2, 7, NAN, 8, 4]
    np.testing.assert_array_equal(forecast("Naive", values).centre, [4, 4, 4])
    np.testing.assert_allclose(forecast("Drift", values).centre, [4.5, 5, 5.5])
    np.testing.assert_array_equal(forecast("Seasonal naive", values, 3).centre, [5, 8, 4])


@pytest.mark.parametrize("name", ["Naive", "Drift", "ETS", "ARIMA", "Local level", "Local trend"])
def test_a_rivals_band_on_a_random_walk_is_the_known_one(name):
    values = 1000 * np.cumsum(normals(300, 2))
    values[100:104] = NAN
    band = forecast(name, values, horizon=4)
    np.testing.assert_allclose(band.upper - band.lower, 3290 * np.sqrt([1, 2, 3, 4]), rtol=0.15)
    np.testing.assert_allclose(band.centre, values[-1], atol=500)


@pytest.mark.parametrize("name", ["ETS", "ARIMA"])
def test_standard_models_follow_a_season_too_long_for_their_state(name):
    wave = 10 * np.sin(np.arange(240) * np.pi / 20)
    band = forecast(name, wave[:200] + normals(200), season=40, horizon=40)
    np.testing.assert_allclose(band.centre, wave[200:], atol=1.5)


def test_scores_skip_gaps_and_set_aside_a_method_that_failed():
    actual, zero = np.array([[1.0, NAN], [3.0, -2.0]]), np.zeros((2, 2))
    bands = {FIT: Band(zero, zero - 2, zero + 2), "Far": Band(zero + 9, zero, zero)}
    scores = Scores.of(actual, bands | {"Broken": Band(zero * NAN, zero, zero)})
    assert (scores.count, scores.failed, scores.best_rival.name) == (3, ("Broken",), "Far")
    assert (scores.fit.error, scores.fit.coverage) == pytest.approx((2, 2 / 3))
    np.testing.assert_array_equal(scores.fit.errors, [2, 2])
    np.testing.assert_array_equal(scores.fit.coverages, [0.5, 1])
    assert scores.winner is None


def test_a_winner_among_equals_is_called_once_in_twenty():
    def called(seed, apart):
        misses = np.abs(signal.lfilter(np.ones(overlap), 1, normals((2, 20, 1), seed), axis=1))
        bands = {
            name: Band(*[miss[10:]] * 3) for name, miss in zip((FIT, "B"), misses, strict=True)
        }
        return Scores.of(np.zeros((10, 1)), bands, apart).winner is not None

    for overlap in (1, 3):
        assert 0.002 < np.mean([called(seed, 1 + 9 / overlap) for seed in range(1000)]) < 0.06


def test_the_hindcast_beats_pro_rata_and_adds_up():
    found = finish(hindcast_test(pairs_then_singles(seasonal(80)), SETTINGS))
    own, shares, actual = found.scores.fit, found.scores.best_rival, found.scores.actual
    assert actual.shape == (30, 2)
    np.testing.assert_allclose(own.band.centre.sum(axis=1), actual.sum(axis=1))
    np.testing.assert_allclose(shares.band.centre[:, 0], actual.mean(axis=1))
    assert own.error < shares.error / 4
    assert own.coverage > 0.75
    assert found.scores.winner is own


def test_hidden_values_leave_nothing_but_their_totals():
    values, places = seasonal(80), np.arange(20, 40).reshape(-1, 2)
    swapped = values.copy()
    swapped[40:60] = values[40:60].reshape(-1, 2)[:, ::-1].ravel()
    frames = []
    for record in map(pairs_then_singles, (values, swapped)):
        fast = min(rates(record), key=lambda series: series.step)
        frames.append(hide(record, fast, places).to_frame())
    assert frames[0].equals(frames[1])
    assert frames[0].value.sum() == pytest.approx(values.sum())


def test_readings_are_hidden_between_slower_readings():
    values = signal.lfilter([1], [1, -1.6, 0.9], normals(300))
    times = np.r_[0:150:3, 150:300]
    record = Record.from_arrays(times, values[times])
    found = finish(hindcast_test(record, SETTINGS))
    hidden, lines = found.series.times[found.places], found.scores.best_rival
    assert found.width == 3
    assert (hidden % 3 > 0).all()
    np.testing.assert_allclose(lines.band.centre, np.interp(hidden, np.r_[0:300:3], values[::3]))
    assert 0.1 * lines.error < found.scores.fit.error < 0.8 * lines.error


def test_stated_noise_counts_in_the_band_that_is_tested():
    record = Record.from_arrays(np.arange(120), np.sin(np.arange(120) / 9) + normals(120))
    noisy = record.with_source(0, replace(record.sources[0], noise=1.0))
    assert finish(hindcast_test(noisy, SETTINGS)).scores.fit.coverage == pytest.approx(
        0.9, abs=0.08
    )


def test_impossible_tests_are_refused():
    short, totals = Record.from_arrays(np.arange(9), normals(9)), pairs_then_singles(seasonal(60))
    for words, work in (
        ("at least 16", backtest(short, SETTINGS)),
        ("under half", backtest(totals, SETTINGS, horizon=500)),
        ("3 runs", hindcast_test(short, SETTINGS)),
        ("at least two", hindcast_test(totals, SETTINGS, width=1)),
        ("not readings", hindcast_test(totals, SETTINGS, behind="readings")),
    ):
        with pytest.raises(MultirateError, match=words):
            finish(work)


def non_detects():
    """Lognormal readings whose detection limit falls from 3 to 0.5 half way."""
    values, limits = np.exp(normals(120)), np.repeat([3.0, 0.5], 60)
    below = -1 * (values < limits)
    return Record.from_arrays(np.arange(120), np.maximum(values, limits), censored=below)


@pytest.mark.parametrize("totals", [False, True])
def test_what_is_left_of_hidden_bounds_is_a_bound(totals):
    record, places = non_detects(), np.arange(4, 40).reshape(-1, 4)
    left = hide(record, rates(record)[0], places if totals else places[:, :-1], totals=totals)
    kept = left.sources[-1]
    low = record.sources[0].censored
    assert list(kept.censored) == list(low[places].min(axis=1) if totals else low[kept.times])


def test_an_estimate_below_a_limit_is_right_for_a_value_below_it():
    series, places = rates(non_detects())[0], np.arange(120).reshape(-1, 4)
    truth = np.exp(normals(120))[places]
    limits = limits_at(series, places)
    scores = Scores.of(series.values[places], {FIT: Band(truth, truth, truth)}, limits=limits)
    assert (scores.fit.error, scores.fit.coverage) == (0, 1)
    assert set(limits[0][:14].ravel()) == {3}


def test_rivals_do_not_take_a_limit_for_a_value():
    found = finish(backtest(non_detects(), FitSettings(), origins=1, horizon=60, brief=True))
    naive = next(score for score in found.scores.ranked if score.name == "Naive")
    assert found.series.censored[found.origins[0]] == -1
    assert naive.band.centre.max() < 2
