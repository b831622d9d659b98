"""What each value says about its row of Hz, as a Gaussian pseudo-value with a variance.

Every value is an interval. A narrow one, of rounding, is Gaussian noise. One that is open on a side
(a detection limit, a zero, a full scale) has a probability and no density, and its pseudo-value is
found by expectation propagation (Minka, 2001; Rasmussen and Williams, 2006, section 3.6).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from engine.arrays import Bools, Floats, Ints
from engine.inference.model.priors import NOISE_FLOOR
from engine.inference.model.rows import Rows
from engine.inference.model.support import Support
from engine.inference.model.transforms import Scaling, steady

_COARSE = 0.25  # a noise variance that matters beside the series' own changes
_FEW_ROWS = 600
_LEAST_SHRINK = 1e-3  # keeps a pseudo-value finite where its bound is all but sure to hold
_DAMPING = 0.6  # neighbouring bounds move together, and would overshoot


def open_sides(rows: Rows, support: Support) -> Ints:
    """-1 where a row's latent value may lie anywhere below it, +1 anywhere above, and else 0."""
    if not support.reached:
        return rows.censored
    values = rows.per_step
    on_bound = (values >= support.upper * (1 - 1e-12)).astype(np.int64) - (values <= support.lower)
    return np.where(rows.censored, rows.censored, on_bound)


def unlike_rows(rows: Rows, scalings: list[Scaling]) -> Bools:
    """The rows whose noise is their own. Others share their source's, which is the fast path."""
    own: Bools = open_sides(rows, scalings[0].support) != 0
    if len(rows) <= _FEW_ROWS and not own.all():
        for scaling in scalings:
            noise = rows.noise[~own] * scaling.slope(rows.per_step[~own]) ** 2
            own[~own] = noise > max(_COARSE, 4 * np.median(noise))
    return own


@dataclass(frozen=True)
class Observations:
    """N(values | Hz, noise) · exp(log_scales) stands for the probability of what was seen."""

    values: Floats
    noise: Floats
    log_scales: Floats
    bounded: Ints  # the rows that are open on a side
    sides: Ints
    limits: Floats
    stated: Floats  # their measurement noise

    @classmethod
    def of(cls, rows: Rows, scaling: Scaling, unlike: Bools, unit: float) -> Observations:
        """`unit` is a size in the data's units that is the same for all transforms."""
        support = scaling.support
        sides = open_sides(rows, support)
        bounded = np.flatnonzero(sides)
        halves = np.maximum(rows.resolutions[bounded], support.count) / 2
        seen = rows.values.copy()
        seen[bounded] -= sides[bounded] * halves * (rows.censored[bounded] == 0)
        values, per_step = scaling.of_rows(rows, seen), rows.per_step
        if support.count:
            ends = (per_step + side * support.count / 2 for side in (-1, 1))
            low, high = (
                scaling.forward(end.clip(support.lower + support.count / 2)) for end in ends
            )
            slopes = np.where(sides, 1 / unit, (high - low) / support.count)
            values = np.where(sides, values, (low + high) / 2)
        else:
            inner = np.where(sides, per_step.mean(), per_step) if len(bounded) else per_step
            slopes = scaling.slope(inner)
        noise = (np.sqrt(rows.noise) * slopes) ** 2
        shared = rows.sources[~unlike]
        means = np.bincount(shared, noise[~unlike]) / np.bincount(shared).clip(min=1)
        noise[unlike] = steady(np.sqrt(noise[unlike])) ** 2 + NOISE_FLOOR**2
        noise[~unlike] = (steady(np.sqrt(means)) ** 2 + NOISE_FLOOR**2)[shared]
        stated = np.where(rows.exact[bounded], NOISE_FLOOR**2, noise[bounded])
        values, log_scales = steady(values), steady(np.log(slopes * unit))
        result = cls(values, noise, log_scales, bounded, sides[bounded], values[bounded], stated)
        if not len(bounded):
            return result
        # The propagation starts from the law that the values would have if independent.
        masses = np.where(np.abs(rows.masses) > 1e-9, rows.masses, 1)
        mean, sd = censored_normal(values / masses, sides)
        every = np.ones(len(bounded), bool)
        return result._matched(every, mean * masses[bounded], (sd * masses[bounded]) ** 2, 1.0)

    def propagated(self, errors: Floats, precisions: Floats) -> Observations:
        """One damped sweep, from P(values - mean) and the diagonal of their precision P."""
        known = precisions[self.bounded] > 0
        at = self.bounded[known]
        mean = self.values[at] - errors[at] / precisions[at]
        variance = np.maximum(1 / precisions[at] - self.noise[at], 1e-6 / precisions[at])
        return self._matched(known, mean, variance, _DAMPING)

    def _matched(self, which: Bools, mean: Floats, variance: Floats, share: float) -> Observations:
        """Move a `share` of the way to the pseudo-values that match the first two moments, for
        rows whose law given all the others (the cavity) has this mean and variance."""
        at, sides = self.bounded[which], self.sides[which]
        sd = np.sqrt(variance + self.stated[which])
        inside = sides * (mean - self.limits[which]) / sd
        hazard = _hazard(inside)
        shrink = (hazard * (hazard + inside)).clip(_LEAST_SHRINK, 0.999)
        precision = 1 / (sd**2 / shrink - variance)
        weighted = precision * (mean + sides * sd * hazard / shrink)
        precision = share * precision + (1 - share) / self.noise[at]
        weighted = share * weighted + (1 - share) * self.values[at] / self.noise[at]
        values, noise, log_scales = self.values.copy(), self.noise.copy(), self.log_scales.copy()
        values[at], noise[at] = weighted / precision, 1 / precision
        total = variance + noise[at]
        log_density = -((values[at] - mean) ** 2 / total + np.log(2 * np.pi * total)) / 2
        log_scales[at] = special.log_ndtr(inside) - log_density
        return replace(self, values=values, noise=noise, log_scales=log_scales)


def _hazard(scores: Floats) -> Floats:
    """φ / Φ."""
    return np.asarray(np.sqrt(2 / np.pi) / special.erfcx(-scores.clip(max=25) / np.sqrt(2)))


def censored_normal(values: Floats, sides: Ints) -> tuple[float, float]:
    """The mean and sd, by Newton's method in Olsen's parameters, where the likelihood is concave.

    One value on each side of the limits keeps them finite where all values are bounds.
    """
    some = slice(None, None, len(values) // 5000 + 1)
    centre, size = np.median(values), np.std(values) + 1e-9
    y, sides = np.r_[(values[some] - centre) / size, -1, 1], np.r_[sides[some], 0, 0]
    slopes, theta, count = (
        np.column_stack([np.ones(len(y)), -y]),
        np.array([0.0, 1.0]),
        np.sum(sides == 0),
    )
    for _ in range(12):
        scores = slopes @ theta
        hazard = _hazard(sides * scores)
        gradient = np.where(sides, sides * hazard, -scores) @ slopes + [0, count / theta[1]]
        weights = np.where(sides, hazard * (hazard + sides * scores), 1)
        information = slopes.T * weights @ slopes + np.diag([0, count / theta[1] ** 2])
        step = np.linalg.solve(information, gradient)
        theta += step / max(1, -2 * step[1] / theta[1])
    return float(centre + size * theta[0] / theta[1]), float(size / theta[1])
