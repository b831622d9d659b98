import numpy as np
import pytest
from scipy import signal
from statsmodels.tsa.stattools import acovf

from engine.spectra.classical import (
    lomb_scargle,
    multitaper,
    periodogram,
    sample_autocovariance,
    welch,
)
from engine.spectra.folding import aliases, filter_gain, folded, folded_gain
from engine.spectra.ordinates import Stretch, ordinates
from engine.spectra.sarma import sarma_log_density

ESTIMATORS = [periodogram, welch, multitaper, lomb_scargle]


def readings(values, times=None):
    times = np.arange(len(values)) if times is None else times
    return Stretch(times, values, np.ones(1), int(np.median(np.diff(times))))


def noise(count, seed=0):
    return np.random.default_rng(seed).standard_normal(count)


def test_periodogram_and_welch_match_scipy():
    values = signal.lfilter([1], [1, -0.5], noise(900))
    values -= values.mean()
    expected = signal.periodogram(values, return_onesided=False)[1][1:451]
    np.testing.assert_allclose(periodogram(readings(values)).density, expected)
    expected = signal.welch(values, nperseg=200, detrend=False, return_onesided=False)[1]
    np.testing.assert_allclose(welch(readings(values)).density[2:], expected[2:101])


def test_lomb_scargle_matches_scipy_on_irregular_times():
    times = np.cumsum(np.random.default_rng(1).integers(1, 6, 120))
    values = noise(120)
    found = lomb_scargle(readings(values, times))
    expected = signal.lombscargle(times, values - values.mean(), 2 * np.pi * found.frequencies)
    np.testing.assert_allclose(found.density[:-1], expected[:-1], rtol=1e-8)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("design", ["whole", "gaps", "totals"])
def test_white_noise_is_flat_at_its_variance_from_zero_to_nyquist(estimator, design):
    times = np.arange(64) * (3 if design == "totals" else 1)
    times = np.delete(times, [5, 6, 7, 30, 41]) if design == "gaps" else times
    weights = np.ones(3 if design == "totals" else 1)
    values = 100 + 2 * noise((400, len(times))) * len(weights) ** 0.5
    mean = np.mean(
        [estimator(Stretch(times, v, weights, times[1])).density for v in values], axis=0
    )
    assert mean.mean() == pytest.approx(4, rel=0.03)
    np.testing.assert_allclose(mean, 4, rtol=0.25)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_an_unfolded_estimate_integrates_to_the_variance(estimator):
    values = signal.lfilter([1], [1, -0.7], noise(60_000))[::3]
    frequencies, density = estimator(readings(values, 3 * np.arange(20_000))).unfolded()
    assert frequencies[-1] == pytest.approx(0.5, abs=1e-4)
    assert 2 * np.trapezoid(density, frequencies) == pytest.approx(values.var(), rel=0.02)


def test_sample_autocovariance_matches_statsmodels():
    values = noise(200)
    lags, gamma = sample_autocovariance(readings(values, 2 * np.arange(200)), 21)
    np.testing.assert_array_equal(lags, np.arange(0, 21, 2))
    np.testing.assert_allclose(gamma, acovf(values, adjusted=True, nlag=10))


@pytest.mark.parametrize("step", [1, 2, 3, 6])
@pytest.mark.parametrize("weights", [np.ones(3), np.array([1.0, -2, 0.5, 3, 1])])
def test_aliases_fold_together_and_average_the_gain(step, weights):
    frequencies = np.random.default_rng(2).uniform(0, 0.5, 9)
    every = aliases(frequencies, step)
    assert (np.diff(every, axis=0) > 0).all() and every.min() > 0 and every.max() < 0.5
    np.testing.assert_allclose(folded(every, step), np.tile(folded(frequencies, step), (step, 1)))
    mean = np.mean([filter_gain(weights, row) for row in every], axis=0)
    np.testing.assert_allclose(folded_gain(weights, step, frequencies), mean)


def test_an_ordinates_window_gives_its_expectation():
    times, rng = np.delete(np.arange(2, 120, 3), [4, 5, 20]), np.random.default_rng(3)
    series = signal.lfilter(np.ones(3), [1, 0.6], rng.standard_normal((1500, 170)))[:, 50:]
    found = [ordinates(Stretch(times, x[times], np.ones(3), 3), nodes=65, span=512) for x in series]
    expected = found[0].windows @ np.exp(sarma_log_density(np.linspace(0, 0.5, 65), [-0.6]))
    np.testing.assert_allclose(np.mean([f.power for f in found], axis=0), expected, rtol=0.12)
