from dataclasses import replace

import numpy as np
import pytest
from scipy import signal
from statsmodels.tsa.statespace.sarimax import SARIMAX

from engine import MultirateError, Record, fit
from engine.inference.likelihood.dataset import Dataset
from engine.inference.likelihood.windows import lay_out
from engine.inference.model.components import Structure
from engine.inference.model.design import Coefficients
from engine.inference.model.observations import Observations
from engine.inference.model.process import Model
from engine.inference.model.rows import Rows
from engine.inference.model.transforms import Scaling
from engine.inference.posterior import kriging
from engine.inference.posterior.draws import Draws
from engine.inference.posterior.ensemble import members_of
from engine.spectra.sarma import Sarma
from engine.work import finish


@pytest.fixture(scope="module")
def seasonal(sales, sampled):
    x = sales(132)
    return x, fit(sampled(x[:120], 3, 32, "sum", 12))


@pytest.mark.parametrize("length", [200, 3000])
def test_kriging_matches_the_kalman_smoother(cycle, length):
    x = cycle().values(length + 20)
    x[np.random.default_rng(0).random(len(x)) < 0.4] = x[length:] = np.nan
    rows = Rows.of(Record.from_arrays(np.arange(len(x)), x))
    model, theta = Model(Sarma(2), Structure(())), np.array([[1.3, -1.2, 0.3]])
    observations = Observations.of(rows, Scaling(), np.zeros(len(rows), bool), 1.0)
    data = Dataset(rows, lay_out(rows), Scaling(), observations, Coefficients())
    unseen = np.flatnonzero(np.isnan(x))
    (mean,), (variance,) = finish(
        kriging.krige(members_of((Draws(model, data, theta),), 1), unseen)
    )
    shape, variances = model.split(theta)
    parameters = [*model.family.coefficients(shape)[0][0], variances[0, 0]]
    smoothed = SARIMAX(x, order=(2, 0, 0)).smooth(parameters)
    np.testing.assert_allclose(mean, smoothed.smoothed_state[0, unseen], atol=1e-6)
    np.testing.assert_allclose(variance, smoothed.smoothed_state_cov[0, 0, unseen], atol=1e-6)


def test_a_wild_value_does_not_come_back_next_season_and_a_late_jump_is_kept():
    random, months = np.random.default_rng(0), np.arange(60)
    mean = 5 * np.sin(2 * np.pi * months / 12)
    x = (mean + 0.3 * random.normal(size=60) + 6 * (months == 40))[:48]
    result = fit(Record.from_arrays(months[:48], x, period=12))
    assert result.predict([52]).centre[0] == pytest.approx(mean[52], abs=0.5)
    walk = np.cumsum(random.normal(size=200)) + 8 * (np.arange(200) == 199)
    ahead = fit(Record.from_arrays(np.arange(200), walk)).predict([200]).centre[0]
    assert ahead - walk[-2] > 0.7 * (walk[-1] - walk[-2])


def test_hindcasts_add_up_and_known_values_stand(seasonal):
    x, result = seasonal
    centre = result.predict(np.arange(120)).centre
    np.testing.assert_allclose(*(v[:96].reshape(-1, 3).sum(axis=1) for v in (centre, x)), 1e-9)
    np.testing.assert_allclose(centre[96:], x[96:120], 1e-9)
    np.testing.assert_allclose(result.predict([50, 7]).centre, centre[[50, 7]], 1e-9)


def test_bands_cover_hidden_and_future_values(sales, sampled):
    inside = []
    for seed in range(20):
        x = sales(108, seed)
        band = fit(sampled(x[:96], 3, 24, "sum", 12)).predict(np.arange(108))
        inside.append((band.lower < x) & (x < band.upper))
    assert 0.85 < np.mean(inside, axis=0)[:72].mean() < 0.96
    assert 0.82 < np.mean(inside, axis=0)[96:].mean() < 0.98


def test_paths_follow_the_predictive_law(seasonal):
    _, result = seasonal
    paths = result.paths(np.arange(120, 132), 4000)
    for drawn, law in (
        (paths[:, -1], finish(result.predictive([131]))),
        (paths.sum(axis=1), finish(result.predictive([131], 12, "sum"))),
    ):
        band = law.band(0.8)
        expected = np.r_[band.lower, band.centre, band.upper]
        np.testing.assert_allclose(np.quantile(drawn, [0.1, 0.5, 0.9]), expected, 0.015)
        assert law.probability_above(band.upper[0])[0] == pytest.approx(0.1)


def test_components_add_up_and_the_season_peaks_in_spring(seasonal):
    _, result = seasonal
    times = np.arange(108, 132)
    parts = result.components(times)
    np.testing.assert_allclose(
        parts.trend + parts.season + parts.remainder, result.predict(times).centre
    )
    assert parts.season[:12].argmax() in (2, 3, 4) and np.all(np.diff(parts.trend[12:]) > 0)


def test_a_positive_series_stays_positive(sampled):
    x = np.exp(1.5 * np.random.default_rng(2).normal(size=150))
    assert fit(sampled(x, 3, 40, "sum")).predict(np.arange(190), 0.99).lower.min() > 0


def test_stated_noise_smooths_the_values():
    truth = np.sin(np.arange(150) / 8)
    seen = truth + 0.3 * np.random.default_rng(0).normal(size=150)
    record = Record.from_arrays(np.arange(150), seen)
    noisy = record.with_source(0, replace(record.sources[0], noise=0.3))
    assert np.std(fit(noisy).predict(np.arange(150)).centre - truth) < 0.15


@pytest.mark.parametrize("times", [[0.5], [np.nan], [10**9]])
def test_impossible_times_are_refused(seasonal, times):
    with pytest.raises(MultirateError, match="steps"):
        seasonal[1].predict(times)


@pytest.mark.parametrize(("length", "kept"), [(200_000, 1.0), (6000, 0.9)])
def test_long_records_give_the_true_spectrum(cycle, length, kept):
    times = np.flatnonzero(np.random.default_rng(1).random(length) < kept)
    result = fit(Record.from_arrays(times, 50 + cycle().values(length)[times]))
    frequencies = np.linspace(0, 0.5, 50)
    errors = result.log_spectrum(frequencies).centre - cycle().log_density(frequencies)
    assert np.mean(errors**2) < 20 / length and result.shares.trend < 0.1


def test_a_long_records_draws_keep_the_variance_that_it_pins_down():
    """A walk and a remainder can trade variance, but the sum is known to √(2 / n)."""
    random, count = np.random.default_rng(0), 5000
    slow = signal.lfilter([1], [1, -0.97], random.normal(size=count))
    result = fit(Record.from_arrays(np.arange(count), slow + random.normal(size=count).cumsum()))
    gamma = result.autocovariance_draws(2)
    changes = 2 * (gamma[:, 0] - gamma[:, 1])
    assert changes.mean() == pytest.approx(2.015, rel=0.06)
    assert changes.std() / changes.mean() == pytest.approx((2 / count) ** 0.5, rel=0.35)


def test_two_seasons_and_one_that_is_not_whole_are_forecast():
    days = np.arange(3000)
    mean = 0.01 * days + 5 * np.sin(2 * np.pi * days / 365.25) + 3.0 * (days % 7 > 4)
    x = mean + np.random.default_rng(0).normal(size=len(days))
    record = replace(Record.from_arrays(days[:2600], x[:2600]), seasons=(7.0, 365.25))
    band = fit(record).predict(days[2600:])
    assert np.abs(band.centre - mean[2600:]).max() < 0.6
    assert 0.85 < np.mean((band.lower < x[2600:]) & (x[2600:] < band.upper)) < 0.95
