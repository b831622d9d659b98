"""Level, trend and season as covariance terms of fixed shape and unknown variance.

Every term is a sum of damped cosines, so the whole model stays stationary: a random walk is a decay
that outlasts the record, and a slope is a cycle far longer than the record.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.spectra.narrow import damped_density

Role = Literal["trend", "season"]

MOST_HARMONICS = 84  # all of a week in hours

# Priors on log variances, in units of the variance between neighbouring values: (mean, sd).
COMMON_SD = 1.0
PRIORS = {
    "remainder": (-1.0, 2.0),
    "remainder beside trend or season": (-1.5, 1.5),
    "slope": (-4.5, 2.0),
    "walk": (-3.5, 2.2),
    "changing slope": (-6.0, 2.0),
    "smooth pattern": (-1.0, 2.5),
    "jagged pattern": (-2.5, 2.0),
    "smooth drift": (-2.0, 1.5),
    "jagged drift": (-2.5, 1.5),
}
DRIFT_SEASONS = 20.0  # how long a drifting pattern remembers its shape
SLOPE_VALUES = 20.0  # how long a changing slope remembers its direction


@dataclass(frozen=True, eq=False)
class Term:
    """γ(τ) = Σ weight · exp(-rate τ) · cos 2π frequency τ. At rate 0 it is fixed, not random."""

    name: str
    role: Role
    weights: Floats
    rates: Floats
    frequencies: Floats
    offset: float = 0.0  # moves the prior mean of the log variance

    @property
    def fixed(self) -> bool:
        return not self.rates.any()

    def autocovariance(self, lags: int) -> Floats:
        tau, total = np.arange(lags), np.zeros(lags)
        for weight, rate, frequency in zip(self.weights, self.rates, self.frequencies, strict=True):
            total += weight * np.exp(-rate * tau) * np.cos(2 * np.pi * frequency * tau)
        return total

    def density(self, frequencies: Floats) -> Floats:
        total = np.zeros(len(frequencies))
        if self.fixed:
            return total
        for weight, rate, centre in zip(self.weights, self.rates, self.frequencies, strict=True):
            total += weight * damped_density(frequencies, centre, rate)
        return np.maximum(total, 0)


def trend_terms(span: int, interval: float) -> tuple[Term, ...]:
    """A slope, a random walk and a changing slope, each of unit variance over `interval` steps."""
    span = max(span, round(2 * SLOPE_VALUES * interval))
    turn = 1 / (4 * span)
    rates = np.array([1 / (4 * span), 1 / (SLOPE_VALUES * interval)])
    roots, leaks = np.exp(-rates), -np.expm1(-2 * rates)
    twice = np.array([1, -1]) * roots / leaks / (roots[0] - roots[1]) / -np.expm1(-rates.sum())
    one, zero = np.ones(1), np.zeros(1)
    return (
        Term("slope", "trend", one / (turn * interval) ** 2, zero, one * turn / (2 * np.pi)),
        Term("walk", "trend", 1 / (leaks[:1] * interval), rates[:1], zero),
        Term("changing slope", "trend", twice * leaks[1] / interval**2, rates, np.zeros(2)),
    )


def harmonics(seasons: tuple[float, ...]) -> list[tuple[float, Floats]]:
    """Each season with the orders of its harmonics, less those that a shorter season has."""
    found: list[tuple[float, Floats]] = []
    for season in sorted(seasons):
        orders = np.arange(1.0, min(season // 2, MOST_HARMONICS if season < 200 else 24) + 1)
        for shorter, taken in found:
            orders = orders[~np.isclose(orders[:, None] / season, taken / shorter).any(axis=1)]
        if len(orders):
            found.append((season, orders))
    return found


def season_terms(seasons: tuple[float, ...], interval: float) -> tuple[Term, ...]:
    """For each season a smooth and a jagged pattern of unit variance, fixed and drifting."""
    terms = []
    for season, orders in harmonics(seasons):
        still = np.zeros(len(orders))
        drift = still + 1 / (DRIFT_SEASONS * season)
        smooth, jagged = orders**-2, np.minimum(1, 6 / orders)
        for name, shape, rates in (
            ("smooth pattern", smooth, still),
            ("jagged pattern", jagged, still),
            ("smooth drift", smooth, drift),
            ("jagged drift", jagged, drift),
        ):
            weights = np.where(2 * orders == season, 0.5, 1) * shape
            # The more values a smooth cycle takes, the larger it is beside one value's change.
            offset = max(0.0, np.log(season / interval / 12)) if shape is smooth else 0.0
            terms.append(
                Term(name, "season", weights / weights.sum(), rates, orders / season, offset)
            )
    return tuple(terms)


@dataclass(frozen=True, eq=False)
class Structure:
    """The terms beside the remainder. Variances are listed with the remainder's first."""

    terms: tuple[Term, ...]
    _shapes: list[Floats] = field(default_factory=lambda: [np.empty((0, 0))], repr=False)

    def has(self, role: Role) -> bool:
        return any(term.role == role for term in self.terms)

    @cached_property
    def _prior(self) -> tuple[Floats, Floats]:
        first = "remainder beside trend or season" if self.terms else "remainder"
        means, sds = np.array([PRIORS[name] for name in (first, *(t.name for t in self.terms))]).T
        offsets = np.array([0.0] + [term.offset for term in self.terms])
        return means + offsets, np.linalg.cholesky(np.diag(sds**2 + offsets**2 / 4) + COMMON_SD**2)

    @property
    def root(self) -> Floats:
        """∂ log variances / ∂θ."""
        return self._prior[1]

    def variances(self, theta: Floats) -> Floats:
        return np.asarray(np.exp(self._prior[0] + theta @ self.root.T))

    def parameters(self, log_variances: Floats) -> Floats:
        return np.asarray(np.linalg.solve(self.root, (log_variances - self._prior[0]).T).T)

    def shapes(self, lags: int) -> Floats:
        """(terms, lags) autocovariances at unit variance."""
        if (longest := self._shapes[0]).shape[1] < lags:
            longest = np.reshape([term.autocovariance(lags) for term in self.terms], (-1, lags))
            self._shapes[0] = longest
        return longest[:, :lags]

    def densities(self, frequencies: Floats) -> Floats:
        return np.reshape(
            [term.density(frequencies) for term in self.terms], (-1, len(frequencies))
        )
