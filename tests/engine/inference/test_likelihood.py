from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg
from statsmodels.tsa.statespace.sarimax import SARIMAX

from engine import Record
from engine.inference.likelihood.gaussian import Likelihood, exact_log_likelihood
from engine.inference.likelihood.windows import lay_out
from engine.inference.model.components import Structure, season_terms, trend_terms
from engine.inference.model.process import Model
from engine.inference.model.rows import Rows
from engine.inference.model.seasons import season_blocks
from engine.records.record import Source
from engine.spectra.sarma import Sarma


def likelihood_of(record):
    rows = Rows.of(record)
    return rows, Likelihood.of(lay_out(rows), rows.values, rows.noise)


def thinned(values, share):
    kept = np.flatnonzero(np.random.default_rng(3).random(len(values)) < share)
    return Record.from_arrays(kept, values[kept])


@pytest.fixture(scope="module")
def records(cycle, sampled):
    x = cycle().values(1500)
    times = np.arange(4, 150)
    rolling = np.convolve(x[:150], np.ones(5) / 5, "valid")
    source = Source("rolling", "filter", times, rolling, np.full(146, 5), (0.2,) * 5, noise=0.1)
    return {
        "readings": sampled(x[:288], 2, 128),
        "totals": sampled(x[:336], 3, 100, "sum"),
        "means": sampled(x[:200], 4, 40, "mean"),
        "gaps": thinned(x[:300], 0.5),
        "rolling mean": Record((source,)),
        "long": sampled(x, 1, 0),
        "long totals": sampled(x, 2, 400, "sum"),
        "long gaps": thinned(x, 0.6),
    }


SHORT = ["readings", "totals", "means", "gaps", "rolling mean"]
LONG = ["long", "long totals", "long gaps"]


@pytest.mark.parametrize("name", ["readings", "gaps"])
def test_the_dense_likelihood_matches_statsmodels(records, cycle, name):
    rows, process = Rows.of(records[name]), cycle()
    series = np.full(rows.ends[-1] + 1, np.nan)
    series[rows.ends] = rows.values
    expected = SARIMAX(series, order=(2, 0, 0)).loglike([*-process.polynomial[1:], 1.0])
    dense = exact_log_likelihood(rows, process.autocovariance(len(series)))
    assert dense == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", SHORT + LONG)
def test_windows_match_the_dense_likelihood(records, cycle, name):
    rows, likelihood = likelihood_of(records[name])
    gamma = cycle().autocovariance(1500)
    assert likelihood.layout.exact == (name in SHORT)
    assert likelihood.layout.counted == len(rows)
    assert likelihood(gamma[None, : likelihood.layout.lags])[0] == pytest.approx(
        exact_log_likelihood(rows, gamma), abs=1e-6
    )


@pytest.mark.parametrize("name", SHORT + LONG)
def test_the_gradient_matches_differences(records, name):
    rows, likelihood = likelihood_of(records[name])
    terms = trend_terms(int(rows.ends[-1]), 1) + season_terms(
        season_blocks(rows, (12.0,), "yes"), 1
    )
    model, lags = Model(Sarma(2, 1), Structure(terms)), likelihood.layout.lags
    theta = 0.4 * np.random.default_rng(0).normal(size=model.size)
    value, gradient, _ = likelihood.score(*model.jacobian(theta, lags))
    nudges = 1e-3 * np.eye(model.size)
    up, down = (likelihood(model.autocovariance(theta + s * nudges, lags)) for s in (1, -1))
    assert value == pytest.approx(likelihood(model.autocovariance(theta[None], lags))[0])
    np.testing.assert_allclose(gradient, (up - down) / 2e-3, rtol=2e-3, atol=2e-2)


@pytest.mark.parametrize("name", ["readings", "totals", "gaps"])
def test_the_curvature_is_the_average_information(records, name):
    rows, likelihood = likelihood_of(records[name])
    model = Model(Sarma(2), Structure(()))
    gamma, slopes = model.jacobian(np.array([1.0, -0.8, 0.5]), likelihood.layout.lags)
    inverse = linalg.inv(rows.sums.covariance(rows.sums, gamma))
    moved = np.array([rows.sums.covariance(rows.sums, s) @ inverse @ rows.values for s in slopes])
    information = likelihood.score(gamma, slopes)[2]
    np.testing.assert_allclose(information, moved @ inverse @ moved.T / 2, rtol=1e-6)


def test_many_windows_of_one_pattern_lose_nothing(cycle):
    """Past as many windows as a window has rows, only their scatter is kept."""
    process = cycle()
    x = process.values(30_000)
    _, likelihood = likelihood_of(Record.from_arrays(np.arange(len(x)), x))
    gamma = process.autocovariance(likelihood.layout.lags)
    innovations = np.convolve(x, process.polynomial, "valid")
    start = exact_log_likelihood(Rows.of(Record.from_arrays([0, 1], x[:2])), gamma)
    expected = start - np.sum(innovations**2 + np.log(2 * np.pi)) / 2
    assert likelihood(gamma[None])[0] == pytest.approx(expected, abs=1e-5)


def test_rows_that_finer_ones_determine_are_left_out():
    x = np.random.default_rng(0).normal(size=48)
    times = np.r_[11:48:12, 14:48:3, 30:48]
    widths = np.r_[[12] * 4, [3] * 12, [1] * 18]
    totals = [x[end - width + 1 : end + 1].sum() for end, width in zip(times, widths, strict=True)]
    every = Rows.all_of(Record.from_arrays(times, totals, widths, "sum"))
    overlaps = every.overlaps()
    kept = every.take(np.delete(np.arange(len(every)), overlaps.rows))
    ranks = [np.linalg.matrix_rank(r.sums.matrix(np.arange(48)).toarray()) for r in (every, kept)]
    assert ranks == [len(kept), len(kept)] and len(kept) == 1 + 6 + 18
    np.testing.assert_allclose(overlaps.implied, every.values[overlaps.rows])


def test_a_noisy_source_does_not_displace_the_totals_over_it():
    x = np.random.default_rng(0).normal(size=12)
    record = Record.from_arrays(np.r_[11, 0:12], np.r_[x.sum(), x], [12] + [1] * 12, "sum")
    noisy = tuple(replace(s, noise=0.5) if s.widths[0] == 1 else s for s in record.sources)
    assert (len(Rows.of(record)), len(Rows.of(replace(record, sources=noisy)))) == (12, 13)
