from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from engine.errors import MultirateError
from engine.inference.fitting.linear_bayes import linear_bayes
from engine.inference.settings import Baseline, FitSettings
from engine.records.record import Record
from engine.spectra.cosine import cosine_basis
from engine.spectra.sarma import sarma_log_density

GRID = np.linspace(0, 0.5, 65)
PEAK = (1.8 * np.cos(2 * np.pi * 5 / 12), -0.81)
TWO_RATES = np.r_[0:256:2, 256:320]


def autoregression(ar, length, seed=0):
    noise = np.random.default_rng(seed).standard_normal(length + 200)
    return lfilter([1], [1, *np.negative(ar)], noise)[200:]


def readings(series, times):
    return Record.from_arrays(times, series[times])


def test_every_second_step_gives_a_symmetric_band_and_fast_values_break_it():
    series = autoregression(PEAK, 320)
    estimate = linear_bayes(readings(series, TWO_RATES))
    (_, slow), (_, both) = estimate.after_each_source()
    for moment in slow.moments(GRID):
        np.testing.assert_allclose(moment, moment[::-1], atol=1e-7)
    low, high = both.moments(np.array([1 / 12, 5 / 12]))[0]
    assert high > low + 2
    np.testing.assert_allclose(both.mean, estimate.mean)


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_units_and_level_do_not_matter(scale):
    series = autoregression(PEAK, 320)
    mean, sd = linear_bayes(readings(series, TWO_RATES)).moments(GRID)
    moved = linear_bayes(readings((series + 50) * scale, TWO_RATES)).moments(GRID)
    np.testing.assert_allclose(moved, [mean + 2 * np.log(scale), sd], atol=1e-7)


def test_the_order_of_sources_does_not_matter():
    record = readings(autoregression(PEAK, 320), TWO_RATES)
    reversed_ = replace(record, sources=record.sources[::-1])
    np.testing.assert_allclose(linear_bayes(record).mean, linear_bayes(reversed_).mean, atol=1e-9)


@pytest.mark.parametrize("design", ["whole", "gaps", "visits", "totals", "filter", "noise"])
def test_long_records_recover_the_spectrum(design):
    rng, series = np.random.default_rng(1), autoregression([0.6], 60_000)
    times = np.arange(60_000)
    if design in ("gaps", "visits"):
        times = times[rng.random(len(times)) < (0.9 if design == "gaps" else 0.4)]
    record = readings(series, times)
    if design == "totals":
        totals = series[:45_000].reshape(-1, 3).sum(axis=1)
        times, widths = np.r_[2:45_000:3, 45_000:60_000], np.repeat([3, 1], 15_000)
        record = Record.from_arrays(times, np.r_[totals, series[45_000:]], widths, "sum")
    source = record.sources[0]
    if design == "filter":
        values = 2 * series[1:] + series[:-1]
        source = replace(source, kind="filter", filter=(1.0, 2.0), values=values)
        record = Record((replace(source, times=times[1:], widths=source.widths[1:] * 2),))
    if design == "noise":
        record = Record((replace(source, values=series + rng.normal(0, 0.7, 60_000), noise=0.7),))
    mean, sd = linear_bayes(record).moments(GRID)
    error = mean - sarma_log_density(GRID, [0.6])
    # Missing 60% of the steps buries the weakest power under a floor six times as high.
    assert np.mean(sd) < (0.3 if design == "visits" else 0.1)
    assert np.sqrt(np.mean((error / sd) ** 2)) < 1.5
    assert np.abs(error / sd).max() < 4


def test_bands_cover_spectra_drawn_from_the_prior():
    rng, covered = np.random.default_rng(2), []
    basis = cosine_basis(30, np.linspace(0, 0.5, 1025))[1:]
    for _ in range(150):
        truth = (0.8 ** (np.arange(1, 31) / 2) * rng.standard_normal(30)) @ basis
        series = np.fft.irfft(np.fft.rfft(rng.standard_normal(2048)) * np.exp(truth / 2))
        mean, sd = linear_bayes(readings(series, TWO_RATES)).moments(GRID)
        covered.append(np.abs(mean - truth[::16]) < 1.645 * sd)
    assert 0.85 < np.mean(covered) < 0.94


def test_a_differenced_baseline_fits_a_seasonal_random_walk_and_stays_finite():
    baseline = Baseline(ma=(-0.4,), differences=1, seasonal_differences=1, period=12)
    noise = np.random.default_rng(3).standard_normal(4000)
    series = lfilter([1, -0.4], np.convolve([1, -1], np.r_[1, np.zeros(11), -1]), noise)
    record = readings(series, np.r_[0:3000:3, 3000:4000])
    estimate = linear_bayes(record, FitSettings(baseline=baseline, smoothness=0.5))
    assert np.abs(estimate.mean).max() < 0.25
    assert np.isfinite(estimate.draws(GRID, 10)).all()


def test_draws_have_the_moments_and_are_the_same_curves_at_any_frequencies():
    estimate = linear_bayes(readings(autoregression(PEAK, 320), TWO_RATES))
    draws, (mean, sd) = estimate.draws(GRID, 4000, 5), estimate.moments(GRID)
    np.testing.assert_allclose(draws.mean(axis=0), mean, atol=1e-9)
    np.testing.assert_allclose(draws.std(axis=0), sd, rtol=0.08)
    np.testing.assert_allclose(estimate.draws(GRID[::8], 4000, 5), draws[:, ::8], atol=1e-9)


def test_the_prior_settings_act():
    record = readings(autoregression(PEAK, 320), TWO_RATES)

    def roughness(**settings):
        mean = linear_bayes(record, FitSettings(**settings)).moments(GRID)[0]
        return np.sum(np.diff(mean, 2) ** 2)

    assert roughness(smoothness=0.7) < roughness() / 3 < roughness(smoothness=0.03) / 3
    assert roughness(prior_size=0.05) < roughness() / 3


def test_totals_of_known_parts_add_nothing():
    series = autoregression([0.5], 120)
    parts = Record.from_arrays(np.arange(120), series, kind="sum")
    totals = Record.from_arrays(np.r_[2:120:3], series.reshape(-1, 3).sum(axis=1), 3, "sum")
    both = Record(parts.sources + totals.sources)
    np.testing.assert_allclose(linear_bayes(both).mean, linear_bayes(parts).mean)


@pytest.mark.parametrize("width", [1, 100_000])
def test_values_very_far_apart_measure_the_variance(width):
    values = np.random.default_rng(4).standard_normal(400) * width**0.5
    record = Record.from_arrays(np.arange(1, 401) * 100_000, values, width, "sum")
    estimate = linear_bayes(record, FitSettings(prior_size=0.01))
    assert estimate.mean[0] == pytest.approx(0, abs=0.25)


@pytest.mark.parametrize("values", [np.full(50, 3.0), np.arange(50.0), np.array([1.0, 2.0])])
def test_degenerate_series_stay_finite(values):
    estimate = linear_bayes(Record.from_arrays(np.arange(len(values)), values))
    assert np.isfinite(estimate.moments(GRID)).all()


@pytest.mark.parametrize(
    ("count", "settings", "words"),
    [
        (1, FitSettings(), "two values"),
        (9, FitSettings(smoothness=1), "Smoothness"),
        (9, FitSettings(prior_size=0), "size"),
        (9, FitSettings(baseline=Baseline(ar=(1.1,))), "stationary"),
    ],
)
def test_bad_input_gets_a_sentence(count, settings, words):
    with pytest.raises(MultirateError, match=words):
        linear_bayes(readings(autoregression([0.5], 9), np.arange(count)), settings)
