"""SARMA by maximum likelihood with AIC or BIC: the usual practice, with three kinds of start."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import scipy
from scipy import special

from engine.arrays import Floats
from engine.errors import FitError
from engine.inference.fitting.linear_bayes import linear_bayes
from engine.inference.likelihood.grid_likelihood import GridLikelihood, rows_within
from engine.inference.likelihood.residual_rows import residual_rows
from engine.inference.surfaces.slices import slowest_interval
from engine.records.record import Record
from engine.spectra.aliasing import alias_grid, alias_spectra
from engine.spectra.arma import Arma
from engine.spectra.sarma import Sarma
from engine.work import Progress, Work, finish

Starts = Literal["one", "spaced", "aliases"]
Criterion = Literal["aic", "bic"]

SPACED_STARTS = 8
_MOST_ALIAS_STARTS = 8  # for each order: the likeliest of all assignments
_MOST_ALIASES = 12  # for each peak
_LONGEST_SEASON = 60
_MOST_CALLS = 150
_WORK_PER_YIELD = 4e8
_NUDGE = 1e-4
_WORK = 1e6  # multiplications for one likelihood


@dataclass(frozen=True, eq=False)
class SarmaFit:
    family: Sarma
    theta: Floats
    variance: float  # the innovations'
    log_likelihood: float
    values: int  # those that the likelihood rests on

    @property
    def arma(self) -> Arma:
        return _arma(self.family, self.theta[None])

    def density(self, frequencies: Floats) -> Floats:
        return np.asarray(self.variance * np.exp(self.arma.log_density(frequencies)[0]))

    def autocovariance(self, lags: int) -> Floats:
        return np.asarray(self.variance * self.arma.autocovariance(lags)[0])

    def criterion(self, which: Criterion) -> float:
        """The level and the variance count as parameters too."""
        price = 2.0 if which == "aic" else float(np.log(self.values))
        return price * (self.family.size + 2) - 2 * self.log_likelihood


def whole_season(record: Record) -> int | None:
    """The shortest season that a SARMA model can have."""
    seasons = (s for s in record.seasons if s == int(s) and 2 <= s <= _LONGEST_SEASON)
    return min(map(int, seasons), default=None)


def sarma_orders(record: Record) -> tuple[Sarma, ...]:
    """p ≤ 4 and q ≤ 1, with and without a seasonal AR term where the record has a season."""
    plain = [Sarma(p, q) for p in range(5) for q in range(2)]
    season = whole_season(record)
    return (*plain, *(replace(f, seasonal_ar=1, period=season) for f in plain if season))


def fit_sarmas(
    record: Record, starts: Starts, orders: tuple[Sarma, ...] = ()
) -> Work[tuple[SarmaFit, ...]]:
    """The best fit that those starts reach for each order. The level is the least-squares one."""
    rows = residual_rows(record, trend=False)
    orders = tuple(f for f in orders or sarma_orders(record) if f.size + 2 < len(rows))
    largest = max(orders, key=lambda family: family.size)
    rows = rows_within(rows, _arma(largest, np.full((1, largest.size), 0.1)), _WORK)
    likelihood = GridLikelihood(rows)
    guesses = _guessed_spectra(record) if starts == "aliases" else np.empty((0, 0))
    fits = []
    for i, family in enumerate(orders):
        reached, progress = [], Progress(i / len(orders), f"Fitting {family.name}")
        for theta in _starts(family, starts, guesses, likelihood):
            reached.append((yield from _maximise(likelihood, family, theta, progress)))
        log_likelihoods, variances = finish(likelihood.work(_arma(family, np.array(reached))))
        if np.isfinite(log_likelihoods[best := log_likelihoods.argmax()]):
            fits.append(
                SarmaFit(family, reached[best], variances[best], log_likelihoods[best], len(rows))
            )
    if not fits:
        raise FitError("No SARMA model could be fitted to this record.")
    return tuple(fits)


def _starts(family: Sarma, starts: Starts, guesses: Floats, likelihood: GridLikelihood) -> Floats:
    if starts == "one" or not family.size:
        # White noise is itself a stationary point when the data are at every second step.
        return np.full((1, family.size), 0.1)
    if starts == "spaced":
        even = scipy.stats.qmc.Sobol(family.size, seed=0).random(SPACED_STARTS)
        return np.asarray(special.ndtri(0.03 + 0.94 * even))
    theta = family.start(guesses)
    return theta[np.argsort(-likelihood(_arma(family, theta)))[:_MOST_ALIAS_STARTS]]


def _guessed_spectra(record: Record) -> Floats:
    """The quick estimate of log f with its power on each choice of aliases, and white noise."""
    step = min(slowest_interval(record), 24)
    estimate = linear_bayes(record).moments(alias_grid(step))[0]
    guesses = alias_spectra(estimate - estimate.mean(), step, _MOST_ALIASES)
    return np.vstack([guesses - guesses.mean(axis=1, keepdims=True), np.zeros(len(estimate))])


def _arma(family: Sarma, theta: Floats) -> Arma:
    return Arma.seasonal(*family.coefficients(theta), family.period)


def _maximise(
    likelihood: GridLikelihood, family: Sarma, theta: Floats, progress: Progress
) -> Work[Floats]:
    """L-BFGS-B, with the variance profiled out. One pass of the filter gives the slopes too."""
    size, count = family.size, len(likelihood.rows)
    if not size:
        return theta
    stencil = _NUDGE * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])
    # Measured from the start, so that the tolerance does not depend on the data's units.
    first = likelihood(_arma(family, theta[None]))[0]

    def loss(point: Floats) -> tuple[float, Floats]:
        log_likelihoods = likelihood(_arma(family, point + stencil))
        if not np.isfinite(log_likelihoods.sum() + first):
            return 1e3, np.zeros(size)
        ahead, behind = log_likelihoods[1:].reshape(2, size)
        return (first - log_likelihoods[0]) / count, (behind - ahead) / (2 * _NUDGE * count)

    cost = len(stencil) * likelihood.cost(_arma(family, theta[None]))
    calls = int(np.clip(_WORK_PER_YIELD / cost, 15, _MOST_CALLS))
    for _ in range(_MOST_CALLS // calls):
        yield progress
        found = scipy.optimize.minimize(
            loss, theta, jac=True, method="L-BFGS-B", bounds=[(-5.0, 5.0)] * size,
            options={"ftol": 1e-5 / count, "maxfun": calls},
        )  # fmt: skip
        theta = found.x
        if found.nfev < calls:
            break
    return theta
