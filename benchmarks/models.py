"""The Kalman smoother against statsmodels, regimes against hmmlearn, and Gibbs sampling."""

from collections.abc import Iterator

import numpy as np
from hmmlearn.hmm import GaussianHMM
from statsmodels.tsa.statespace.structural import UnobservedComponents

from benchmarks.measure import Result, seconds
from engine.arrays import Floats
from engine.forecasting.exploring.series import rates
from engine.forecasting.models.kalman import Observations, smooth
from engine.forecasting.models.markov import Chain, expect
from engine.forecasting.models.regimes import fit_regimes
from engine.forecasting.models.regression import LeastSquares, posterior
from engine.forecasting.models.state_space import estimate
from engine.forecasting.settings import StateSpaceSettings
from engine.records.record import Record
from engine.work import finish
from gui.formats import quantity

_SMOOTHED = {
    "local level": StateSpaceSettings("level", state_sds=(1.0,), noise_sd=1.0),
    "local linear trend": StateSpaceSettings("trend", state_sds=(1.0, 0.1), noise_sd=1.0),
}
_CHAINS = (
    Chain(np.array([[0.996, 0.004], [0.014, 0.986]]), np.r_[0.981, -0.444], np.r_[0.505, 2.030]),
    Chain(0.94 * np.eye(3) + 0.02, np.r_[2.0, 0.0, -2.0], np.r_[1.0, 0.5, 1.5]),
)


def run() -> Iterator[Result]:
    for count in (2_000, 100_000):
        rng = np.random.default_rng(count)
        values = np.cumsum(rng.normal(size=count)) + rng.normal(size=count)
        for name in _SMOOTHED:
            yield _smoothing(values, name)
        yield _estimating(values)
        yield _gibbs(rng.normal(size=count))
        for chain in _CHAINS:
            yield from _regimes(chain, count)


def _record(values: Floats) -> Record:
    return Record.from_arrays(np.arange(len(values)), values)


def _speed_up(name: str, ours: float, theirs: float, target: float) -> Result:
    note = f"{quantity(1000 * ours, 'ms')} against {quantity(1000 * theirs, 'ms')}"
    return Result(name, theirs / ours, "times", at_least=target, note=note)


def _smoothing(values: Floats, name: str) -> Result:
    """Both models are built already, and give filtered and smoothed means and variances."""
    settings, seen = _SMOOTHED[name], Observations.of(_record(values))
    model, peer = finish(estimate(seen, settings)), UnobservedComponents(values, name)
    variances = np.square([1.0, *settings.state_sds])
    return _speed_up(
        f"Smoothing, {name}, {len(values):,} values, vs statsmodels",
        seconds(lambda: smooth(model, seen)),
        seconds(lambda: peer.smooth(variances, cov_type="none")),
        10,
    )


def _estimating(values: Floats) -> Result:
    seen, peer = Observations.of(_record(values)), UnobservedComponents(values, "local level")
    return _speed_up(
        f"Estimating a local level, {len(values):,} values, vs statsmodels",
        seconds(lambda: finish(estimate(seen, StateSpaceSettings()))),
        seconds(lambda: peer.fit(disp=False, return_params=True), 1),
        2,
    )


def _gibbs(values: Floats) -> Result:
    series = rates(_record(values))[0]
    time = seconds(lambda: posterior(LeastSquares.of(series), draws=10_000))
    return Result(f"10,000 Gibbs draws for a mean, {len(values):,} values", time, "s", at_most=0.02)


def _regimes(chain: Chain, count: int) -> Iterator[Result]:
    """One start each. hmmlearn keeps its own tolerance, which is far looser than ours."""
    source = GaussianHMM(chain.states)
    source.n_features, source.startprob_, source.transmat_ = 1, chain.equilibrium, chain.transition
    source.means_, source.covars_ = chain.means[:, None], chain.sds[:, None] ** 2
    column = source.sample(count, random_state=0)[0]
    record = _record(column[:, 0])

    def theirs(seed: int) -> Chain:
        peer = GaussianHMM(chain.states, n_iter=1000, implementation="scaling", random_state=seed)
        peer.fit(column)
        return Chain(peer.transmat_, peer.means_[:, 0], np.sqrt(peer.covars_[:, 0, 0]))

    name, seeds = f"{chain.states} regimes, {count:,} values", range(3)
    yield _speed_up(
        f"{name}, per start, vs hmmlearn",
        seconds(lambda: fit_regimes(record, chain.states, starts=1)),
        float(np.median([seconds(lambda: theirs(seed), 1) for seed in seeds])),  # noqa: B023
        3,
    )
    best = max(expect(theirs(seed), column[:, 0]).log_likelihood for seed in seeds)
    gain = fit_regimes(record, chain.states, starts=1).log_likelihood - best
    yield Result(f"{name}, log-likelihood over hmmlearn's best", gain, at_least=0)
