"""Weigh the record's own years against the fit's futures, each by how much it knows.

All is on the scale of the log of a root mean square error, where doubts are standard deviations.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from math import exp

import numpy as np
from scipy import special

from engine.arrays import Floats
from engine.sampling.goals.goal import Cases
from engine.sampling.plans import Plan
from engine.sampling.results import DRAWS, Promise

_MISFIT = 0.3  # between a fit's paths and its series
_DRIFT = 0.15  # of a real series from one span of years to the next, beyond chance
_TRIAL_DRIFT = 0.2  # the same for a stretch that may cover only part of a year
_GROSS = 2.0  # futures that are further than this from the record's years are little believed
_TAILS = 4  # the degrees of freedom of all these
_BLOCKS = 6
_TEMPERING = 0.75
_TRIMMED = 0.15  # of the paths, at each end
_KEPT_CASES = 4_000


@dataclass(frozen=True, eq=False)
class Errors:
    """(paths, cases) signed errors, and their (paths, blocks) mean squares over `length` steps.

    `floor` is a mean square too small to have shown.
    """

    truths: Floats
    misses: Floats
    blocks: Floats
    length: float
    floor: float

    @classmethod
    def of(cls, cases: Cases, span: float, floor: float) -> Errors | None:
        """None if no case is known."""
        known = np.flatnonzero(~np.isnan(cases.estimates[0] - cases.truths[0]))
        if not len(known):
            return None
        known = known[np.argsort(cases.steps[known], kind="stable")]
        truths, steps = cases.truths.take(known, axis=1), cases.steps[known]
        misses = cases.estimates.take(known, axis=1) - truths
        if np.all(np.abs(misses).max(axis=1) <= 1e-11 * np.abs(truths).max(axis=1)):
            misses[:] = 0
        starts = np.flatnonzero(np.diff(steps, prepend=steps[0] - 1))
        cuts = starts[np.unique(np.arange(_BLOCKS) * len(starts) // _BLOCKS)]
        blocks = np.add.reduceat(misses**2, cuts, axis=1) / np.diff(cuts, append=len(steps))
        length = len(starts) * span if span else float(steps[-1] - steps[0] + 1)
        shares = np.diff(cuts, append=len(steps)) / len(steps)
        blocks *= (blocks @ shares / blocks.mean(axis=1).clip(min=1e-300))[:, None]
        return cls(truths, misses, blocks, length, floor)

    @cached_property
    def logs(self) -> Floats:
        return np.asarray(np.log(self.blocks.mean(axis=1) + self.floor + 1e-300) / 2)

    @cached_property
    def centre(self) -> float:
        return _trimmed_mean(self.logs)

    @cached_property
    def typicals(self) -> Floats:
        """The logs with less weight on a wild block, which the next span may well lack."""
        powers = (self.blocks + self.floor + 1e-300) ** _TEMPERING
        return np.asarray(np.log(powers.mean(axis=1)) / (2 * _TEMPERING))

    @cached_property
    def typical(self) -> float:
        return float(np.median(self.typicals))

    @property
    def hidden(self) -> float:
        """A large variance if the errors hardly rise above the floor."""
        return float(25 * (self.floor * np.exp(-2 * self.centre)) ** 2)

    @cached_property
    def spread(self) -> float:
        return robust_sd(self.logs)

    @cached_property
    def lucks(self) -> Floats:
        """The variance of each path's log that its blocks show."""
        shares, count = self.blocks + self.floor + 1e-300, self.blocks.shape[1]
        shares /= shares.mean(axis=1, keepdims=True)
        return np.asarray(shares.var(axis=1) / (4 * max(count - 1, 1)))

    @cached_property
    def chance(self) -> float | None:
        """Their mean, times the length."""
        return float(self.lucks.mean() * self.length) if self.blocks.shape[1] >= 3 else None

    @cached_property
    def growth(self) -> float:
        """The steady change in the log per step, shrunk to nothing unless it is clear."""
        logs = np.median(np.log(self.blocks + self.floor + 1e-300), axis=0) / 2
        if len(logs) < 5:
            return 0.0
        times = (np.arange(len(logs)) - (len(logs) - 1) / 2) * self.length / len(logs)
        slope = logs @ times / (times @ times)
        variance = np.var(logs - slope * times, ddof=2) / (times @ times)
        return float(slope * max(0.0, 1 - 4 * variance / slope**2)) if slope else 0.0


def _trimmed_mean(draws: Floats) -> float:
    """Unlike the median it does not jump from path to path, and so from one plan to the next."""
    cut = round(_TRIMMED * len(draws))
    return float(np.sort(draws)[cut : len(draws) - cut].mean())


def robust_sd(draws: Floats) -> float:
    places = (len(draws) - 1) * np.array([0.16, 0.84])
    low, high = np.interp(places, np.arange(len(draws)), np.sort(draws))
    return float(high - low) / 2


@dataclass(frozen=True)
class Correction:
    """What the fit's errors are to be raised by, and the variance left in that."""

    shift: float = 0.0
    variance: float = _MISFIT**2

    @classmethod
    def of(cls, error: float, squares: Floats, floor: float) -> Correction:
        """From a replay's error, and the mean squares of the same replay on the fit's paths."""
        floor += 0.02 * float(np.median(squares))
        if not floor:
            return cls()
        logs = np.log(squares + floor) / 2
        gain = _MISFIT**2 / (_MISFIT**2 + robust_sd(logs) ** 2 + _TRIAL_DRIFT**2)
        surprise = np.log(error**2 + floor) / 2 - np.median(logs)
        return cls(float(gain * surprise), (1 - gain) * _MISFIT**2)


@dataclass(frozen=True, eq=False)
class Belief:
    """The log of the long-run error: its centre, and (DRAWS,) deviations from that.

    `chance` is the variance that one step's luck would add. `weight` is the record's share.
    """

    centre: float
    deviations: Floats
    chance: float
    weight: float
    fitted: float  # the error on the futures alone


def belief(
    future: Errors, past: Errors | None, found: Correction, share: float, cycle: float = 0.0
) -> Belief:
    """`share` of the squared error comes from sampling; the rest is known measurement error.

    `cycle` is the longest season that the series may have.
    """
    chances = [each.chance for each in (future, past) if each and each.chance is not None]
    chance = float(np.mean(chances)) if chances else future.spread**2 * future.length
    # A short span's typical error falls below the long run's.
    ahead = future.centre + min(chance / future.length, 0.1)
    doubt = max(future.spread**2 - chance / future.length, 0.0)
    if past is None:
        rest = share**2 * found.variance
        draws = _deviations(future, doubt, rest)
        return Belief(ahead + share * found.shift, draws, chance, 0.0, exp(ahead))
    # Measurement error has no wild blocks to temper.
    behind = share * past.typical + (1 - share) * (past.centre + min(chance / past.length, 0.1))
    gap = ahead - behind
    # The past's trend is carried on as far as the futures agree, unless it may be a season.
    growth = past.growth * (past.length + future.length) / 2 if past.length > 3 * cycle else 0.0
    growth = float(np.clip(growth, min(gap, 0), max(gap, 0)))
    luck = chance / past.length + (share * _DRIFT) ** 2
    own = past.spread**2 + luck + past.hidden
    other = future.spread**2 + (share * _MISFIT) ** 2 + future.hidden
    other += ((gap - growth) / _GROSS) ** 2
    weight = own / (own + other) if own else 0.5
    move = growth + weight * (gap - growth)
    rest = (1 - weight) * luck + weight * (share * _DRIFT) ** 2 + (weight * gap) ** 2 / 4
    rest += share**2 * found.variance + min(past.hidden, future.hidden, 1.0)
    return Belief(
        behind + move + share * found.shift,
        _deviations(past, past.spread**2, rest),
        chance,
        1 - (move / gap if gap else weight),
        exp(ahead),
    )


def _deviations(errors: Errors, among_paths: float, rest: float) -> Floats:
    """Ranks tie a path's draws together from plan to plan, however wild the path."""
    ranks = (np.argsort(np.argsort(errors.logs)) + 0.5) / len(errors.logs)
    scores = np.resize(special.ndtri(ranks), DRAWS)
    return np.asarray(among_paths**0.5 * scores + rest**0.5 * _heavy(0))


@cache
def _uniform(seed: int) -> Floats:
    return (np.random.default_rng(seed).permutation(DRAWS) + 0.5) / DRAWS


@cache
def _heavy(seed: int) -> Floats:
    """Student's law, with the 68% interval of a standard normal, and no further out than 4."""
    return np.asarray(special.stdtrit(_TAILS, _uniform(seed)) / 1.134).clip(-4, 4)


def promised(
    plan: Plan, held: Belief, future: Errors, past: Errors | None, horizon: float
) -> Promise:
    random, truths, misses = np.random.default_rng(3), [], []
    weight = held.weight if past else 0.0
    for errors, share in (future, 1 - weight), (past, weight):
        if errors:
            picks = random.integers(errors.misses.size, size=round(share * _KEPT_CASES))
            truths.append(errors.truths.flat[picks])
            misses.append(errors.misses.flat[picks] * np.exp(min(held.centre - errors.centre, 9)))
    error, squares = float(np.exp(held.centre)), np.exp(2 * held.deviations)
    # A mean square over the horizon is taken to have a gamma law, which is χ² for one case.
    variance = float(np.clip(held.chance / horizon, 1e-6, 0.5))
    luck = special.gammaincinv(0.25 / variance, _uniform(1)) * 4 * variance
    return Promise(
        plan,
        error,
        error**2 * squares / squares.mean(),
        error * np.sqrt(squares * luck) * np.exp(_DRIFT * _heavy(2)),
        (held.chance / horizon) ** 0.5,
        horizon,
        np.concatenate(truths),
        np.concatenate(misses),
        replay_weight=weight,
        fitted=held.fitted,
    )
