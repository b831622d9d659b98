"""Stand-ins for values that are only bounds, for the tools that need a number for each.

The values at one rate are taken as normal or lognormal, whichever is likelier, fitted by censored
maximum likelihood. So a limit that changes makes no trend, as it would with the limit or its half.
The fit itself has no need of this: it takes each bound as a bound.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from engine.arrays import Floats, Ints
from engine.errors import FitError
from engine.records.record import Record, Source
from engine.scoring import Scored, iterates

FEWEST_MEASURED = 3


@dataclass(frozen=True)
class CensoredNormal:
    """Of the values, or with `log` of their logarithms."""

    mean: float
    sd: float
    log: bool
    log_likelihood: float

    def expected(self, limits: Floats, sides: Ints) -> Floats:
        """The mean beyond each limit."""
        z = self._standardised(limits, sides)
        if not self.log:
            return self.mean + sides * self.sd * _inverse_mills(z)
        share = special.log_ndtr(z + sides * self.sd) - special.log_ndtr(z)
        return np.asarray(np.exp(self.mean + self.sd**2 / 2 + share))

    def quantiles(self, limits: Floats, sides: Ints, shares: Floats) -> Floats:
        """Beyond each limit, where that share of the tail lies further out still."""
        tail = np.log(shares) + special.log_ndtr(self._standardised(limits, sides))
        values = self.mean - sides * self.sd * special.ndtri_exp(tail)
        return np.asarray(np.exp(values) if self.log else values)

    def _standardised(self, limits: Floats, sides: Ints) -> Floats:
        """z, such that Φ(z) is the chance of lying beyond the limit."""
        return sides * (self.mean - (np.log(limits) if self.log else limits)) / self.sd


def imputed(record: Record, *, spread: bool = False) -> Record:
    """The record with each bound replaced by the mean beyond it; the same record if it has none.

    With `spread` the stand-ins are even quantiles in a seeded order, as a histogram needs.
    """
    sources = list(record.sources)
    for place, source in enumerate(record.sources):
        if not source.enabled or source.censored is None:
            continue
        alike = [other for other in record.active if _scale_of(other) == _scale_of(source)]
        law = censored_normal(
            np.concatenate([other.values for other in alike]),
            np.concatenate([_sides(other) for other in alike]),
        )
        at, values = np.flatnonzero(source.censored), source.values.copy()
        limits, sides = values[at], source.censored[at]
        if spread:
            values[at] = law.quantiles(limits, sides, _even_shares(limits, sides))
        else:
            values[at] = law.expected(limits, sides)
        sources[place] = replace(source, values=values, censored=None, stamps=None, resolution=0.0)
    return replace(record, sources=tuple(sources)) if bound_count(record) else record


def bound_count(record: Record) -> int:
    return sum(int(np.count_nonzero(_sides(source))) for source in record.active)


def censored_normal(values: Floats, sides: Ints) -> CensoredNormal:
    """`sides` is -1 where the truth is below the value and +1 where above, else 0."""
    measured = values[sides == 0]
    if len(measured) < FEWEST_MEASURED or not np.ptp(measured):
        raise FitError(
            f"This needs at least {FEWEST_MEASURED} measured values that vary, "
            "and nearly all of these are only bounds."
        )
    laws = [_tobit(values, sides, log=False)]
    if values.min() > 0:
        law = _tobit(np.log(values), sides, log=True)
        laws.append(replace(law, log_likelihood=law.log_likelihood - np.log(measured).sum()))
    # A normal law would put values that are below a limit below zero too.
    return laws[-1] if sides.min() < 0 else max(laws, key=lambda law: law.log_likelihood)


def _tobit(values: Floats, sides: Ints, log: bool) -> CensoredNormal:
    """In θ = (μ / σ, 1 / σ) the log-likelihood is concave (Olsen, 1978)."""
    centre, size = float(values.mean()), float(values.std())
    design = np.array([np.ones(len(values)), (centre - values) / size])
    exact, bounds = design[:, sides == 0], design[:, sides != 0] * sides[sides != 0]
    squares, count = exact @ exact.T, exact.shape[1]

    def at(theta: Floats) -> Scored | None:
        z = theta @ bounds

        def derivatives() -> tuple[Floats, Floats]:
            hazard = _inverse_mills(z)
            gradient = bounds @ hazard - squares @ theta + [0, count / theta[1]]
            information = bounds * (hazard * (hazard + z)) @ bounds.T + squares
            return gradient, information + np.diag([0, count / theta[1] ** 2])

        if theta[1] <= 0:
            return None
        own = count * np.log(theta[1] / size) - theta @ squares @ theta / 2
        return Scored(theta, float(own + special.log_ndtr(z).sum()), derivatives)

    start = at(np.array([0.0, 1.0]))
    assert start
    *_, best = iterates(at, start, tolerance=1e-9)
    sd = size / float(best.theta[1])
    return CensoredNormal(centre + sd * float(best.theta[0]), sd, log, best.log_density)


def _inverse_mills(z: Floats) -> Floats:
    """φ(z) / Φ(z)."""
    return np.asarray(np.sqrt(2 / np.pi) / special.erfcx(-z / np.sqrt(2)))


def _even_shares(limits: Floats, sides: Ints) -> Floats:
    """Evenly spread between 0 and 1 among the values that share a bound."""
    _, groups = np.unique(np.c_[limits, sides], axis=0, return_inverse=True)
    order = np.lexsort((np.random.default_rng(0).random(len(limits)), groups))
    counts, ranks = np.bincount(groups), np.argsort(order)
    return np.asarray((ranks - (np.cumsum(counts) - counts)[groups] + 0.5) / counts[groups])


def _sides(source: Source) -> Ints:
    return np.zeros(len(source.values), np.int64) if source.censored is None else source.censored


def _scale_of(source: Source) -> object:
    return source.kind, source.filter, int(np.median(source.widths))
