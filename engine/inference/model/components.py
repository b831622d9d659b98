"""Trend and season as covariance terms of fixed shape and unknown variance.

Every term is a sum of damped cosines, so the whole model stays stationary: a random walk is a decay
that outlasts the record. The slope and the fixed pattern are blocks of the design. In a short
record their variances are drawn with the others', and β is integrated out by adding the blocks' own
autocovariances, which costs nothing: a slope is then a cycle far longer than the record.
"""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.model.blocks import Block, Role
from engine.inference.model.priors import (
    COMMON_SD,
    DRIFT_SEASONS,
    LOG_VARIANCES,
    SLOPE_VALUES,
    WALK_ROUNDING,
)
from engine.inference.model.seasons import Harmonics
from engine.spectra.narrow import damped_density

LEVEL, SLOPE = "Level", "Slope"


@dataclass(frozen=True, eq=False)
class Term:
    """γ(τ) = Σ weight · exp(-rate τ) · cos 2π frequency τ. At rate 0 it is fixed, not random."""

    name: str
    role: Role
    weights: Floats
    rates: Floats
    frequencies: Floats
    offset: float = 0.0  # moves the prior mean of the log variance
    blocks: dict[str, Floats] = field(default_factory=dict)  # a fixed term's, with their variances

    @property
    def fixed(self) -> bool:
        return not self.rates.any()

    def autocovariance(self, lags: int) -> Floats:
        # Each lag is a multiple of `size` plus a rest, so the sum is one product of small matrices.
        size, exponents = int(lags**0.5) + 1, 2j * np.pi * self.frequencies - self.rates
        coarse = self.weights * np.exp(np.outer(size * np.arange(size), exponents))
        return np.asarray(
            (coarse @ np.exp(np.outer(exponents, np.arange(size)))).real.ravel()[:lags]
        )

    def density(self, frequencies: Floats) -> Floats:
        total = np.zeros(len(frequencies))
        if self.fixed:
            return total
        for weight, rate, centre in zip(self.weights, self.rates, self.frequencies, strict=True):
            total += weight * damped_density(frequencies, centre, rate)
        return np.maximum(total, 0)


def trend_blocks(first: int, span: int) -> tuple[Block, Block]:
    """The level and the slope. A weak drift is kept, with its doubt."""
    one = np.ones((1, 1))
    level = Block(LEVEL, "trend", partial(_powers, 0, 0.0, 1), one)
    return level, Block(SLOPE, "trend", partial(_powers, 1, first + span / 2, span), one, np.inf)


def _powers(power: int, middle: float, span: int, steps: Ints) -> Floats:
    return np.asarray(((steps[:, None] - middle) / span) ** power)


def trend_terms(span: int, interval: float) -> tuple[Term, ...]:
    """A slope, a random walk and a changing slope, each of unit variance over `interval` steps."""
    climb = (span / interval) ** 2
    span = max(span, round(2 * SLOPE_VALUES * interval))
    turn = 1 / (4 * span)
    rates = np.array([1 / (4 * span), 1 / (SLOPE_VALUES * interval)])
    roots, leaks = np.exp(-rates), -np.expm1(-2 * rates)
    twice = np.array([1, -1]) * roots / leaks / (roots[0] - roots[1]) / -np.expm1(-rates.sum())
    one, zero = np.ones(1), np.zeros(1)
    size = one / (turn * interval) ** 2
    own_rates, walk = rates[:1], one
    if interval > 1:
        own_rates = np.array([rates[0], 1 / (WALK_ROUNDING * interval)])
        walk = np.array([1, -own_rates[0] / own_rates[1]])
    blocks = {LEVEL: size, SLOPE: one * climb}
    return (
        Term("slope", "trend", size, zero, one * turn / (2 * np.pi), blocks=blocks),
        Term("walk", "trend", walk / (leaks[0] * interval), own_rates, 0 * walk),
        Term("changing slope", "trend", twice * leaks[1] / interval**2, rates, np.zeros(2)),
    )


def season_terms(blocks: list[Harmonics], interval: float) -> tuple[Term, ...]:
    """For each season a smooth and a jagged pattern of unit variance, fixed and drifting."""
    terms = []
    for block in blocks:
        season, orders = block.season, block.orders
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
            weights /= weights.sum()
            own = {block.name: np.tile(weights, 2)} if rates is still else {}
            terms.append(Term(name, "season", weights, rates, block.frequencies, offset, own))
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
        means, sds = np.array([LOG_VARIANCES[n] for n in (first, *(t.name for t in self.terms))]).T
        offsets = np.array([0.0] + [term.offset for term in self.terms])
        return means + offsets, np.linalg.cholesky(np.diag(sds**2 + offsets**2 / 4) + COMMON_SD**2)

    @property
    def root(self) -> Floats:
        """∂ log variances / ∂θ."""
        return self._prior[1]

    def variances(self, theta: Floats) -> Floats:
        return np.asarray(np.exp(self._prior[0] + theta @ self.root.T))

    @cached_property
    def random(self) -> Floats:
        """1 for the variances of the remainder and the random terms, and 0 for the fixed ones."""
        return np.array([1.0] + [not term.fixed for term in self.terms])

    def block_variances(self, theta: Floats) -> dict[str, Floats]:
        """What one draw of the whole model's parameters gives to the blocks of the design."""
        found: dict[str, Floats] = {}
        variances = self.variances(theta[-len(self.terms) - 1 :])[1:]
        for term, variance in zip(self.terms, variances, strict=True):
            for name, shape in term.blocks.items():
                found[name] = found.get(name, 0) + variance * shape
        return found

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
