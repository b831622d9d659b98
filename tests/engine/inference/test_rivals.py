from dataclasses import replace

import numpy as np
import pytest
from statsmodels.tsa.statespace.sarimax import SARIMAX

from engine.inference.estimators.rivals import (
    centred,
    interpolation_estimate,
    pooled_stretch,
    share_above,
)
from engine.inference.estimators.sarma import fit_sarmas
from engine.inference.estimators.splines import fit_spline
from engine.inference.likelihood.gaussian import exact_log_likelihood
from engine.inference.likelihood.residual_rows import residual_rows
from engine.simulation.plans import Plan, simulate
from engine.simulation.processes import Matern, SarmaProcess
from engine.spectra.sarma import Sarma
from engine.work import finish

GRID = np.linspace(0, 0.5, 2001)
KNOTS = (-0.05, 0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7)
HIGH_PEAK = SarmaProcess.with_peaks((0.4,), 0.85)


def drawn(process, counts, intervals, seed=0, **plan):
    return finish(simulate(process, Plan(counts, intervals, **plan), seed))[1]


def test_the_linear_spline_recovers_a_matern_autocovariance():
    process, lags = Matern(2.0, 1.5), np.arange(12.0)
    truth = process.autocovariance(200)
    fits = [fit_spline(drawn(process, (2000,), (1,), seed), KNOTS) for seed in range(100)]
    errors = np.array([fit.autocovariance(lags) - truth[:12] for fit in fits])
    # Bartlett's formula for the sample autocovariance.
    even = np.r_[truth[:0:-1], truth]
    sampling = np.sqrt([(even @ even + even @ np.roll(even, 2 * int(k))) / 2000 for k in lags])
    assert (np.sqrt(np.mean(errors**2, axis=0)) < 1.25 * sampling).all()


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("degree", range(4))
def test_a_spline_integrates_to_the_variance_with_no_spike(degree, exact):
    process = SarmaProcess(ar=(0.5,), sd=3)
    fit = fit_spline(drawn(process, (3000,), (1,)), degree=degree, exact=exact)
    density = fit.density(GRID)
    assert 2 * np.trapezoid(density, GRID) == pytest.approx(12, rel=0.1)
    assert fit.autocovariance([0])[0] == pytest.approx(2 * np.trapezoid(density, GRID), rel=2e-3)
    np.testing.assert_allclose(np.log(density), process.log_density(GRID), atol=0.5)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("kind", ["point", "sum"])
def test_a_spline_finds_a_peak_that_the_slow_values_alias(kind, exact):
    fit = fit_spline(drawn(HIGH_PEAK, (400, 100), (3, 1), kind=kind), exact=exact)
    assert GRID[fit.density(GRID).argmax()] == pytest.approx(0.4, abs=0.03)
    assert fit.weights.min() >= 0


def test_the_exact_spline_is_a_maximum_of_the_dense_likelihood():
    record = drawn(HIGH_PEAK, (80, 60), (2, 1))
    fit, rows = fit_spline(record, (0.2, 0.4), exact=True), residual_rows(record, trend=False)
    shapes = fit.basis.autocovariance(np.arange(record.length, dtype=float))
    nudges = 0.05 * np.vstack([np.diag(fit.weights + 0.01), -np.diag(fit.weights)])
    around = [exact_log_likelihood(rows, (fit.weights + nudge) @ shapes) for nudge in nudges]
    assert max(around) <= exact_log_likelihood(rows, fit.weights @ shapes) + 1e-4


def test_rivals_do_not_depend_on_units_or_level():
    record = drawn(HIGH_PEAK, (80, 40), (2, 1))
    sources = tuple(replace(s, values=(s.values + 40) * 1e-9) for s in record.sources)
    for fitted in fit_spline, lambda r: finish(fit_sarmas(r, "aliases", (Sarma(2),)))[0]:
        moved = fitted(replace(record, sources=sources)).density(GRID) * 1e18
        np.testing.assert_allclose(moved, fitted(record).density(GRID), rtol=1e-4, atol=1e-8)


def test_sarma_matches_statsmodels_and_integrates_to_the_variance():
    record = drawn(SarmaProcess(ar=(0.6,), ma=(0.3,)), (300,), (1,))
    values = record.sources[0].values
    reference = SARIMAX(values - values.mean(), order=(1, 0, 1)).fit(disp=False)
    (fit,) = finish(fit_sarmas(record, "one", (Sarma(1, 1),)))
    assert fit.log_likelihood == pytest.approx(reference.llf, abs=1e-3)
    assert fit.criterion("aic") == pytest.approx(reference.aic + 2, abs=1e-2)
    assert fit.criterion("bic") == pytest.approx(reference.bic + np.log(300), abs=1e-2)
    assert 2 * np.trapezoid(fit.density(GRID), GRID) == pytest.approx(values.var(), rel=0.03)


def test_alias_starts_find_the_mode_that_one_start_can_miss():
    found = {"one": [], "spaced": [], "aliases": []}
    for seed in range(6):
        record = drawn(SarmaProcess.with_peaks((5 / 12,), 0.9), (128, 8), (2, 1), seed)
        for starts, log_likelihoods in found.items():
            log_likelihoods.append(
                finish(fit_sarmas(record, starts, (Sarma(2),)))[0].log_likelihood
            )
    one, spaced, aliases = map(np.array, found.values())
    assert (aliases > np.maximum(one, spaced) - 1e-3).all()
    assert (aliases > one + 1).any()


@pytest.mark.parametrize("cubic", [False, True])
def test_interpolation_moves_power_to_low_frequencies(cubic):
    estimate = interpolation_estimate(drawn(HIGH_PEAK, (500, 30), (2, 1)), cubic=cubic)
    assert share_above(GRID, np.exp(HIGH_PEAK.log_density(GRID)), 0.25) > 0.9
    assert share_above(estimate.frequencies, estimate.density, 0.25) < 0.15


def test_readings_at_all_rates_are_pooled_and_totals_are_not():
    assert len(pooled_stretch(centred(drawn(HIGH_PEAK, (50, 30), (2, 1)))).times) == 80
    assert len(pooled_stretch(drawn(HIGH_PEAK, (50, 30), (2, 1), kind="sum")).times) == 30
