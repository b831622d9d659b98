"""The approximations of the fit, against exact or long-run sampled posteriors on small cases."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, special, stats

from engine import Record, fit
from engine.inference.fitting import search
from engine.inference.fitting.annealing import corrected_draws
from engine.inference.fitting.fit import updated
from engine.inference.fitting.modes import Target
from engine.inference.likelihood.coarse import coarse_likelihood
from engine.inference.likelihood.dataset import Dataset
from engine.inference.likelihood.gaussian import Likelihood, exact_log_likelihood
from engine.inference.likelihood.windows import lay_out
from engine.inference.model import priors
from engine.inference.model.components import Structure, season_terms
from engine.inference.model.design import Coefficients
from engine.inference.model.observations import Observations, unlike_rows
from engine.inference.model.process import Model
from engine.inference.model.rows import Rows
from engine.inference.model.seasons import season_blocks
from engine.inference.model.sums import Sums
from engine.inference.model.support import Support
from engine.inference.model.transforms import Scaling
from engine.inference.posterior import kriging
from engine.inference.posterior.draws import Draws
from engine.inference.posterior.ensemble import members_of
from engine.inference.posterior.paths import paths
from engine.spectra.sarma import Sarma
from engine.work import finish


def dataset(record, support=None):
    rows, scaling = Rows.of(record), Scaling(support=support or Support())
    unlike = unlike_rows(rows, [scaling])
    observations = Observations.of(rows, scaling, unlike, 1.0)
    return Dataset(rows, lay_out(rows, (), unlike), scaling, observations, Coefficients())


def draw(gamma, seed=0):
    root = np.linalg.cholesky(linalg.toeplitz(gamma))
    return root @ np.random.default_rng(seed).normal(size=len(gamma))


@pytest.mark.parametrize("kind", ["below", "above", "zeros"])
def test_propagation_matches_the_sampled_posterior_and_probability(kind):
    gamma, side = 0.7 ** np.arange(14), 1 if kind == "above" else -1
    x, limits = draw(gamma, 0), np.linspace(-0.4, 0.4, 14) * (kind != "zeros")
    hidden = side * (x - limits) > 0
    censored = None if kind == "zeros" else side * hidden
    record = Record.from_arrays(np.arange(14), np.where(hidden, limits, x), censored=censored)
    data = dataset(record, Support(0.0, reached=True) if kind == "zeros" else None)
    for _ in range(30):
        whitener = data.whitener(gamma)
        errors = whitener.transposed(whitener(data.values))
        data = replace(data, observations=data.observations.propagated(errors, whitener.precisions))
    prior = linalg.toeplitz(gamma)
    gain = np.linalg.solve(prior + np.diag(data.noise), prior).T

    # Rejection sampling from the law of the hidden values given the measured ones.
    seen = prior[np.ix_(~hidden, ~hidden)]
    weights = np.linalg.solve(seen, prior[np.ix_(~hidden, hidden)]).T
    left = prior[np.ix_(hidden, hidden)] - weights @ prior[np.ix_(~hidden, hidden)]
    samples = np.random.default_rng(0).multivariate_normal(weights @ x[~hidden], left, 1_000_000)
    kept = samples[np.all(side * (samples - limits[hidden]) > 0, axis=1)]
    assert 3 <= hidden.sum() <= 11 and len(kept) > 3000
    np.testing.assert_allclose((gain @ data.values)[hidden], kept.mean(axis=0), atol=0.03)
    sds = np.sqrt((prior - gain @ prior).diagonal()[hidden])
    np.testing.assert_allclose(sds, kept.std(axis=0), atol=0.03)
    exact = stats.multivariate_normal(cov=seen).logpdf(x[~hidden]) + np.log(len(kept) / 1e6)
    assert data.likelihood(gamma[None])[0] == pytest.approx(exact, abs=0.06)


def test_counts_have_nearly_their_exact_probability():
    """Independent counts, as a rounded normal law that is cut off at zero."""
    counts = np.random.default_rng(0).normal(0.3, 1.5, 200).round().clip(min=0)
    data = dataset(Record.from_arrays(np.arange(200), counts), Support(0.0, np.inf, True, 1.0))
    gamma = 2.25 * np.eye(1, 200)[0]
    for _ in range(12):
        whitener = data.whitener(gamma)
        errors = whitener.transposed(whitener(data.values))
        data = replace(data, observations=data.observations.propagated(errors, whitener.precisions))
    chances = special.ndtr((counts + 0.5) / 1.5) - special.ndtr((counts - 0.5) / 1.5) * (counts > 0)
    assert data.likelihood(gamma[None])[0] == pytest.approx(np.log(chances).sum(), abs=0.3)


def test_annealing_matches_quadrature_over_two_models():
    data = dataset(Record.from_arrays(np.arange(14), draw(0.5 ** np.arange(14), 4)))
    axis = np.linspace(-5, 5, 161)
    grids = axis[:, None], np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    targets = [Target(Model(Sarma(order), Structure(())), data, 0.0) for order in (0, 1)]
    densities = [target(grid) for target, grid in zip(targets, grids, strict=True)]
    cell = np.log(axis[1] - axis[0])
    evidence = [
        special.logsumexp(d) + (k + 1) * (cell - np.log(2 * np.pi) / 2)
        for k, d in enumerate(densities)
    ]
    share = special.softmax(priors.TEMPERING * np.array(evidence))[1]
    weights = special.softmax(densities[1])
    mean = weights @ grids[1]
    sd = np.sqrt(weights @ (grids[1] - mean) ** 2)

    modes = finish(search.race([t.at(np.zeros(t.model.size)) for t in targets], 20))
    groups = [group for seed in range(6) for group in finish(corrected_draws(modes, seed))]
    theta = np.concatenate([group.theta for group in groups if group.model.size == 2])
    assert len(theta) / sum(map(len, groups)) == pytest.approx(share, abs=0.04)
    np.testing.assert_allclose(theta.mean(axis=0), mean, atol=0.1 * sd.max())
    np.testing.assert_allclose(theta.std(axis=0), sd, rtol=0.1)


def seasonal(rows):
    terms = season_terms(season_blocks(rows, (24.0,), "yes"), 1)
    model = Model(Sarma(1), Structure(tuple(term for term in terms if not term.fixed)))
    return lambda a: model.autocovariance(np.array([[0.8, 0, 0.5 + 5 * a, 0]]), len(rows))[0]


def long_memory(rows):
    """Fractionally integrated noise, with d = 0.35 + a."""
    lags = np.arange(1, len(rows))
    return lambda a: np.r_[1, np.cumprod((lags - 0.65 + a) / (lags - 0.35 - a))]


@pytest.mark.parametrize("spectrum", [seasonal, long_memory])
def test_vecchia_matches_the_dense_likelihood_and_its_slope(spectrum):
    gamma_at = spectrum(Rows.of(Record.from_arrays(np.arange(1500), np.arange(1500.0))))
    x = draw(gamma_at(0))
    rows = Rows.of(Record.from_arrays(np.arange(1500), x))
    likelihood = Likelihood.of(lay_out(rows, (24.0,)), x, rows.noise)
    gammas = np.array([gamma_at(a) for a in (-0.05, 0, 0.05)])
    ours = likelihood(gammas[:, : likelihood.layout.lags])
    dense = np.array([exact_log_likelihood(rows, gamma) for gamma in gammas])
    assert not likelihood.layout.exact
    np.testing.assert_allclose(ours / 1500, dense / 1500, atol=0.02)
    np.testing.assert_allclose(np.diff(ours), np.diff(dense), atol=2.0)


def test_block_means_have_their_dense_likelihood():
    gamma = 0.99 ** np.arange(1024)
    rows = Rows.of(Record.from_arrays(np.arange(1024), draw(gamma)))
    coarse = coarse_likelihood(rows, rows.values, rows.noise, [], 128)
    h, (part,) = np.kron(np.eye(64), np.full(16, 1 / 16))[::-1], coarse.filled
    covariance = h @ linalg.toeplitz(gamma) @ h.T + part.data[1:].T @ part.data[1:]
    expected = stats.multivariate_normal(cov=covariance).logpdf(h @ rows.values)
    assert coarse(gamma[None])[0] - part.log_scale == pytest.approx(expected, abs=1e-5)


def test_the_design_is_integrated_out_exactly(cycle, sampled):
    rows = Rows.of(sampled(cycle().values(90), 2, 30))
    design = np.random.default_rng(0).normal(size=(len(rows), 3)) * [0.3, 1, 30]
    likelihood = Likelihood.of(lay_out(rows), rows.values, rows.noise, design=design)
    model, theta = Model(Sarma(2), Structure(())), np.array([1.0, -0.8, 0.5])

    def dense(theta):
        gamma = model.autocovariance(theta[None], 90)[0]
        covariance = rows.sums.covariance(rows.sums, gamma) + design @ design.T
        return stats.multivariate_normal(cov=covariance).logpdf(rows.values)

    value, gradient, _ = likelihood.score(*model.jacobian(theta, likelihood.layout.lags))
    slopes = [(dense(theta + nudge) - dense(theta - nudge)) / 2e-4 for nudge in 1e-4 * np.eye(3)]
    assert value == pytest.approx(dense(theta))
    assert likelihood(model.autocovariance(theta[None], likelihood.layout.lags)) == pytest.approx(
        value
    )
    np.testing.assert_allclose(gradient, slopes, rtol=1e-4)


def test_paths_have_the_conditional_covariance_across_a_long_record():
    model, theta = Model(Sarma(1), Structure(())), np.array([[2.2, 0.0]])
    gamma = model.autocovariance(theta, 2600)[0]
    times = np.r_[0:2000:2, 2000]
    data = dataset(Record.from_arrays(times, draw(gamma[:2001])[times]))
    members = members_of((Draws(model, data, theta),), 1)
    steps = np.r_[1:2000:2, 2001:2600]
    drawn = finish(paths(members, steps, 3000, 0))
    means, variances = finish(kriging.krige(members, steps))
    assert np.abs((drawn.mean(axis=0) - means[0]) / np.sqrt(variances[0])).max() < 0.1
    np.testing.assert_allclose(drawn.var(axis=0), variances[0], rtol=0.15)
    (total,) = kriging.conditioned(members, Sums.even(np.array([2599]), 599))
    assert drawn[:, 1000:].sum(axis=1).var() == pytest.approx(total.variance[0], rel=0.1)


@pytest.mark.parametrize(("length", "every"), [(300, 0), (600, 1), (3000, 1)])
def test_results_do_not_jump_where_the_method_changes(cycle, length, every):
    """The same values, but for the earliest two."""
    random = np.random.default_rng(length)
    gaps = np.ones(length + 2, int) if every else random.integers(1, 3, length + 2)
    times = np.cumsum(gaps)
    x = (cycle(0.1, 0.7).values(times[-1] + 1) + 2 * np.sin(np.arange(times[-1] + 1) * np.pi / 6))[
        times
    ]
    ahead = times[-1] + np.array([1, 6, 40])
    fits = [fit(Record.from_arrays(times[k:], x[k:], period=12)) for k in (2, 0)]
    short, long = (result.predict(ahead) for result in fits)
    widths = short.upper - short.lower
    assert np.all(np.abs(long.centre - short.centre) < 0.06 * widths)
    np.testing.assert_allclose(long.upper - long.lower, widths, rtol=0.06)
    spectra = (result.log_spectrum([0.03, 0.12, 0.22, 0.45]).centre for result in fits)
    np.testing.assert_allclose(*spectra, atol=0.2)


def test_a_long_record_keeps_a_weak_drift_and_averages_over_draws(cycle):
    steps = np.arange(8000)
    result = fit(Record.from_arrays(steps, cycle(0.0, 0.5).values(8000) + 1e-4 * steps))
    band = result.predict([16_000], width=1000, kind="mean")
    assert band.lower < 1.55 < band.upper < band.lower + 2 and len(result.members) > 1


def test_an_updated_fit_forecasts_as_a_fresh_one_does(sales):
    x, ahead = sales(160), np.arange(160, 172)
    earlier, later = (Record.from_arrays(np.arange(n), x[:n], period=12) for n in (140, 160))
    fresh, carried = fit(later).predict(ahead), finish(updated(fit(earlier), later)).predict(ahead)
    np.testing.assert_allclose(carried.centre, fresh.centre, rtol=0.02)
    np.testing.assert_allclose(carried.upper, fresh.upper, rtol=0.03)
