import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import linalg, signal, special, stats
from statsmodels.tsa.arima_process import arma_acovf

from engine.errors import MultirateError
from engine.forecasting.exploring.series import Series
from engine.forecasting.models import beliefs
from engine.forecasting.models.gibbs import effective_size, lagged_products, r_hat
from engine.forecasting.models.regression import LeastSquares, posterior
from engine.forecasting.settings import Prior
from engine.spectra.levinson import autoregression


def data_of(values, **regressors):
    count = len(values)
    series = Series(values, np.arange(count), np.ones(count, int), "point", 1.0)
    return LeastSquares.of(series, regressors)


def normals(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def test_known_variance_gives_the_closed_form_and_gibbs_agrees():
    values = 2 + normals(30)
    belief = posterior(data_of(values), Prior(mean=0, strength=1, sd=1, sd_known=True))
    mean, sd = values.sum() / 31, 31**-0.5
    band = belief.interval(0.9)
    np.testing.assert_allclose([*band.lower, *band.upper], stats.norm.interval(0.9, mean, sd))
    assert belief.coefficients.mean() == pytest.approx(mean, abs=4 * sd / 100)
    assert belief.coefficients.std() == pytest.approx(sd, rel=0.03)
    learnt = beliefs.learning(belief)
    np.testing.assert_allclose(learnt.sds**-2, np.arange(2, 32))
    np.testing.assert_allclose(learnt.means, np.cumsum(values) / np.arange(2, 32))


def test_a_weak_prior_gives_students_t_and_the_inverse_gamma():
    values = 5 + 3 * normals(12)
    belief = posterior(data_of(values), draws=40_000)
    sd = values.std(ddof=1)
    student = stats.t(11, values.mean(), sd / 12**0.5)
    assert stats.kstest(belief.coefficients[::3, 0], student.cdf).pvalue > 0.01
    assert (
        stats.kstest(belief.variances[::3], stats.invgamma(5.5, 0, 5.5 * sd**2).cdf).pvalue > 0.01
    )
    future = stats.t(11, values.mean(), sd * (13 / 12) ** 0.5)
    assert stats.kstest(belief.predictive(1)[::3, 0], future.cdf).pvalue > 0.01
    points = np.linspace(*student.interval(0.95), 9)
    np.testing.assert_allclose(beliefs.t_density(belief, 0, points), student.pdf(points))
    np.testing.assert_allclose(
        beliefs.posterior_density(belief, 0, points), student.pdf(points), 0.06
    )


def test_a_strong_prior_matches_integration_on_a_grid():
    values = 1 + normals(15)
    belief = posterior(data_of(values), Prior(mean=0, strength=10, sd=1, sd_strength=4))
    mean, variance = np.meshgrid(np.linspace(-2, 3, 300), np.linspace(0.05, 10, 600))
    density = stats.norm.pdf(mean, 0, 0.1**0.5) * stats.invgamma.pdf(variance, 2, 0, 2)
    density *= stats.norm.pdf(values[:, None, None], mean, variance**0.5).prod(axis=0)
    density /= density.sum()
    assert belief.coefficients.mean() == pytest.approx((density * mean).sum(), abs=0.01)
    assert belief.variances.mean() == pytest.approx((density * variance).sum(), rel=0.02)
    for level, (x, y) in zip((0.5, 0.9), beliefs.joint_regions(belief, (0.5, 0.9)), strict=True):
        half = len(x) // 2
        left = np.interp(variance, y[:half], x[:half], np.inf, np.inf)
        right = np.interp(variance, y[:half], x[half:-1][::-1])
        assert density[(left < mean) & (mean < right)].sum() == pytest.approx(level, abs=0.02)


def test_regression_with_gaps_matches_least_squares():
    time, other = np.arange(80.0), 1e4 * normals(80, 1)
    values = 3 + 0.5 * time - 2e-4 * other + normals(80)
    values[5], other[9] = np.nan, np.nan
    data = data_of(values, time=time, other=other)
    theirs = sm.OLS(values, sm.add_constant(np.c_[time, other]), missing="drop").fit()
    classical, bayesian = data.t_interval(0.9), posterior(data).interval(0.9)
    np.testing.assert_allclose(classical.lower[1:], theirs.conf_int(0.1)[1:, 0])
    assert (np.abs(bayesian.upper - classical.upper) < 0.1 * data.standard_errors).all()


@pytest.mark.parametrize("denominator", [[1], [1, -0.8], [1, -1.5, 0.75]])
def test_the_interval_covers_the_mean_of_autocorrelated_values(denominator):
    covered, classical = [], []
    for seed in range(200):
        values = signal.lfilter([1], denominator, normals(300, seed))[100:]
        values[np.random.default_rng(seed).random(200) < 0.05] = np.nan
        data = data_of(values)
        for hits, band in (
            (covered, posterior(data, autocorrelated=True, draws=1000).interval(0.9)),
            (classical, data.t_interval(0.9)),
        ):
            hits.append(band.lower[0] < 0 < band.upper[0])
    assert 0.85 <= np.mean(covered) <= 0.96
    assert denominator != [1, -0.8] or np.mean(classical) < 0.55


def test_the_next_value_follows_the_autoregression():
    values = signal.lfilter([1], [1, -1.5, 0.75], normals(4000))
    draws = posterior(data_of(values), autocorrelated=True).predictive(1)
    assert draws.mean() == pytest.approx(1.5 * values[-1] - 0.75 * values[-2], abs=0.15)
    assert draws.std() == pytest.approx(1, abs=0.05)


def covariance_of(partials, count):
    return linalg.toeplitz(arma_acovf(np.append(1, -autoregression(partials)), [1], count))


def test_lagged_products_give_the_exact_quadratic_form():
    columns, partials = normals((2, 30)), np.array([0.9, -0.5, 0.3])
    filter_ = np.append(1, -autoregression(partials))
    np.testing.assert_allclose(
        np.einsum("i,j,ijab->ab", filter_, filter_, lagged_products(columns, 3)),
        columns @ np.linalg.solve(covariance_of(partials, 30), columns.T),
    )


def test_autocorrelated_draws_match_integration_of_the_dense_likelihood():
    values = signal.lfilter([1], [1, -1.2, 0.6], normals(80, 1))[50:]
    prior = Prior(mean=0, strength=1e-6, sd=2, sd_strength=5)
    belief = posterior(data_of(values), prior, autocorrelated=True, draws=40_000)
    assert belief.order == 2
    grid = np.array(list(itertools.product(np.arange(-0.98, 1, 0.04), repeat=2)))
    both, logs, moments = np.c_[np.ones(30), values], [], []
    for partials in grid:  # the mean and the variance integrate out in closed form
        correlation = covariance_of(partials, 30) * np.prod(1 - partials**2)
        (ones, cross), (_, total) = both.T @ np.linalg.solve(correlation, both)
        squares = total - cross**2 / ones + 5 * 2**2
        logs.append(-np.linalg.slogdet(correlation)[1] - np.log(ones) - 34 * np.log(squares))
        moments.append([cross / ones, squares / 32 / ones + (cross / ones) ** 2])
    weights = special.softmax(np.array(logs) / 2)
    mean, square = weights @ moments
    np.testing.assert_allclose(belief.draws.partials.mean(axis=0), weights @ grid, atol=0.005)
    assert belief.coefficients.mean() == pytest.approx(mean, abs=0.015)
    assert belief.coefficients.var() == pytest.approx(square - mean**2, rel=0.06)


def test_the_mean_of_a_rising_series_stays_among_its_values():
    values = np.cumsum(1 + normals(150))
    belief = posterior(data_of(values), autocorrelated=True)
    assert belief.near_unit_root
    assert belief.interval(0.9).centre[0] == pytest.approx(values.mean(), rel=0.2)
    assert beliefs.learning(belief).means[-1] == pytest.approx(values.mean(), rel=0.2)


def test_an_exact_cycle_gives_its_own_mean():
    belief = posterior(data_of(np.tile([1.0, 3, 2, 7], 10)), autocorrelated=True)
    assert belief.interval(0.9).centre[0] == pytest.approx(3.25, abs=0.01)


def test_chain_checks_see_slow_and_separate_chains():
    draws = normals(40_000)
    assert effective_size(draws) == pytest.approx(40_000, rel=0.1)
    assert effective_size(signal.lfilter([1], [1, -0.8], draws)) == pytest.approx(40_000 / 9, 0.15)
    assert r_hat(draws) < 1.001
    assert r_hat(draws + np.repeat([0, 0, 0, 2], 10_000)) > 1.2


def test_units_do_not_matter():
    values = np.cumsum(normals(60))
    plain = posterior(data_of(values), autocorrelated=True).coefficients
    moved = posterior(data_of(7 + 1e-5 * values), autocorrelated=True).coefficients
    np.testing.assert_allclose((moved - 7) / 1e-5, plain, atol=1e-4)


def test_bad_input_is_refused():
    time = np.arange(20.0)
    for words, call in (
        ("does not vary", lambda: data_of(normals(20), flat=np.ones(20))),
        ("repeats", lambda: data_of(normals(20), a=time, b=2 * time)),
        ("exactly", lambda: data_of(time, a=time)),
        ("at least 3", lambda: data_of(normals(2))),
        ("above zero", lambda: posterior(data_of(time), Prior(sd=0))),
    ):
        with pytest.raises(MultirateError, match=words):
            call()
