"""SARMA by maximum likelihood with AIC or BIC: the usual practice, with three kinds of start."""

from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Literal

import numpy as np
import scipy
from scipy import special

from engine.arrays import Floats
from engine.errors import FitError
from engine.inference.likelihood import Likelihood
from engine.inference.linear_bayes import linear_bayes
from engine.inference.residual_rows import counted_rows, residual_rows, unit_likelihood
from engine.inference.surfaces import slow_interval
from engine.records.record import Record
from engine.spectra.arma import Arma
from engine.spectra.folding import aliases, folded
from engine.spectra.sarma import Sarma
from engine.work import Progress, Work

Starts = Literal["one", "spaced", "aliases"]
Criterion = Literal["aic", "bic"]

SPACED_STARTS = 8
_MOST_ALIAS_STARTS = 8  # for each order: the likeliest of all assignments
_LONGEST_SEASON = 60
_WORK = 1.5e6  # multiplications for one likelihood
_GRID = np.linspace(0, 0.5, 257)


@dataclass(frozen=True, eq=False)
class SarmaFit:
    family: Sarma
    theta: Floats
    variance: float  # the innovations'
    log_likelihood: float
    values: int  # those that the likelihood rests on

    @property
    def arma(self) -> Arma:
        return Arma.seasonal(*self.family.coefficients(self.theta[None]), self.family.period)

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
    likelihood, unit = unit_likelihood(rows, record.seasons)
    likelihood = likelihood.within(_WORK)
    count = counted_rows(likelihood)
    orders = tuple(f for f in orders or sarma_orders(record) if f.size + 2 < count)
    guesses = _alias_spectra(record) if starts == "aliases" else np.empty((0, 0))
    fits = []
    for i, family in enumerate(orders):
        reached = []
        for theta in _starts(family, starts, guesses, likelihood):
            yield Progress(i / len(orders), f"Fitting {family.name}")
            reached.append(_maximise(likelihood, family, theta))
        value, theta, variance = max(reached, key=lambda found: found[0])
        if np.isfinite(value):
            value -= count * np.log(unit) / 2
            fits.append(SarmaFit(family, theta, variance * unit, value, count))
    if not fits:
        raise FitError("No SARMA model could be fitted to this record.")
    return tuple(fits)


def _starts(family: Sarma, starts: Starts, guesses: Floats, likelihood: Likelihood) -> Floats:
    if starts == "one" or not family.size:
        # White noise is itself a stationary point when the data are at every second step.
        return np.full((1, family.size), 0.1)
    if starts == "spaced":
        even = scipy.stats.qmc.Sobol(family.size, seed=0).random(SPACED_STARTS)
        return np.asarray(special.ndtri(0.03 + 0.94 * even))
    theta = family.start(guesses)
    gamma = family.autocovariance(theta, likelihood.layout.lags)
    return theta[np.argsort(-likelihood(gamma / gamma[:, :1]))[:_MOST_ALIAS_STARTS]]


def _alias_spectra(record: Record) -> Floats:
    """The quick estimate of log f, and its power moved onto each choice of aliases.

    The slow band is cut in two at its deepest trough, and each part goes to one alias or stays
    split among all of them.
    """
    quick, step = linear_bayes(record), min(slow_interval(record), 24)
    estimate = quick.moments(_GRID)[0]
    if step == 1:
        return np.vstack([estimate - estimate.mean(), np.zeros(len(_GRID))])
    seen = folded(_GRID, step)
    power = np.exp(np.interp(aliases(_GRID, step), _GRID, estimate - estimate.max())).mean(axis=0)
    inner = np.abs(seen * 2 * step - 0.5) < 0.3
    upper = seen > seen[inner][power[inner].argmin()]
    band = np.minimum(_GRID * 2 * step, step - 1).astype(int)
    guesses = [estimate]
    choices = sorted(product(range(-1, step), repeat=2), key=lambda pair: pair[0] != pair[1])
    for low, high in islice(choices, 60):
        chosen = np.where(upper, high, low)
        share = np.where(chosen < 0, 1, step * (chosen == band))
        guesses.append(np.log(share * (power - power.min()) + power.min()))
    return np.asarray(guesses - np.mean(guesses, axis=1, keepdims=True))


def _maximise(likelihood: Likelihood, family: Sarma, theta: Floats) -> tuple[float, Floats, float]:
    """L-BFGS-B over θ and the log of the process's variance, which hardly depends on θ."""
    lags, count = likelihood.layout.lags, counted_rows(likelihood)

    def loss(point: Floats) -> tuple[float, Floats]:
        gamma, slopes = family.jacobian(point[:-1], lags)
        size = np.exp(point[-1]) / gamma[0]
        slopes = np.vstack([slopes - np.outer(slopes[:, 0] / gamma[0], gamma), gamma])
        value, gradient, _ = likelihood.score(size * gamma, size * slopes)
        if not np.isfinite(value + gradient.sum()):
            return 1e3, np.zeros(len(point))
        return -value / count, -gradient / count

    # The bound on the variance keeps the search from unit roots that no data support.
    bounds = [(-5.0, 5.0)] * family.size + [(-12.0, 8.0)]
    found = scipy.optimize.minimize(
        loss, np.append(theta, 0.0), jac=True, method="L-BFGS-B", bounds=bounds,
        options={"ftol": 1e-5 / count, "maxfun": 150},
    )  # fmt: skip
    theta = found.x[:-1]
    variance = float(np.exp(found.x[-1]) / family.autocovariance(theta[None], 1)[0, 0])
    return (-found.fun * count if found.fun < 1e3 else -np.inf), theta, variance
