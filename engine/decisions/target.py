"""A precision target: the slowest rate that meets it, and the trial that would settle a doubt."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from engine.arrays import Bools, Floats
from engine.band import Band
from engine.decisions.amounts import Amount
from engine.decisions.lengths import is_whole, rounded, usual_lengths
from engine.decisions.problem import Problem
from engine.errors import MultirateError
from engine.sampling.results import Promise, Promises

SURE = 0.8  # a rate with this chance of meeting the target, or of missing it, is not in doubt
USUALLY_NONE = 1e-300
_SETTLES = 2 / 3  # the chance of ending the doubt that a trial should have
_LEAST_INTERVALS = 6  # of the doubtful rate, in a trial
_THINNED = 4  # a trial's samples in each of those intervals, at least


@dataclass(frozen=True)
class Target:
    """Errors are to stay `within` "0.5" or "10%", with a `confidence` in percent.

    A trend is to be found with that `power`, by a test with that rate of `false_alarms`.
    """

    within: str = ""
    confidence: float = 90.0
    power: float = 80.0
    false_alarms: float = 5.0

    @property
    def share(self) -> float:
        return self.confidence / 100

    def tolerance(self, unit: str = "") -> Amount | None:
        if not self.within:
            return None
        if (amount := Amount.of(self.within, unit)).size <= 0:
            raise MultirateError("A target is more than zero, such as 0.5 or 10%.")
        return amount


@dataclass(frozen=True)
class Settling:
    """Sample every `interval` steps for `length` steps, to learn whether a `rate` will do."""

    rate: int
    interval: int
    length: int
    chance: float

    @property
    def likely(self) -> bool:
        return self.chance >= _SETTLES


@dataclass(frozen=True, eq=False)
class Verdict:
    """Arrays run over the problem's rates, and `rate` is the index of the slowest that will do.

    A rate meets the target if its `reach` is at most `bound`. The `chances` that it truly does
    allow for the doubt about its error. `safe` is the slowest rate that is sure to.
    """

    reach: Floats
    bound: float
    chances: Floats
    rate: int | None
    safe: int | None
    trial: Settling | None

    @property
    def is_slowest(self) -> bool:
        return self.rate == slowest(self.reach <= self.bound)


def margins_of(promises: Promises, share: float, *, relative: bool = False) -> Band:
    """The errors that this share of the figures stay within. Only an exact figure has zero.

    One that is usually right, such as a count of rare events, has the least number above zero.
    """
    band = promises.within(share, relative=relative)
    return replace(band, centre=np.maximum(band.centre, USUALLY_NONE * (promises.errors > 0)))


def within_target(problem: Problem, promises: Promises, tolerance: Amount, share: float) -> Verdict:
    """That share of the figures is to err by no more than the tolerance."""
    reach = margins_of(promises, share, relative=tolerance.relative).centre
    return _verdict(problem, promises, reach, tolerance.size)


def right_verdicts(problem: Problem, promises: Promises, allowance: float, share: float) -> Verdict:
    """That share of the periods is to be rightly passed or failed against the allowance."""
    chances = promises.verdicts(allowance)
    wrong = np.nan_to_num(chances.wrong_pass + chances.wrong_fail, nan=np.inf)
    return _verdict(problem, promises, wrong, 1 - share)


def cheapest(verdict: Verdict, costs: Floats) -> Verdict:
    """Where samples' prices differ by rate, the slowest that will do may not be the cheapest."""
    if verdict.rate is None:
        return verdict
    meets = np.flatnonzero(verdict.reach <= verdict.bound)[::-1]
    rate = int(meets[costs[meets].argmin()])
    if rate == verdict.rate:
        return verdict
    return replace(
        verdict, rate=rate, safe=rate if verdict.chances[rate] >= SURE else None, trial=None
    )


def slowest(meets: Bools) -> int | None:
    places = np.flatnonzero(meets)
    return int(places[-1]) if len(places) else None


def _verdict(problem: Problem, promises: Promises, reach: Floats, bound: float) -> Verdict:
    leeways = [_leeway(p, size, bound) for p, size in zip(promises, reach, strict=True)]
    chances = np.array([np.mean(leeway >= 0) for leeway in leeways])
    rate, safe = slowest(reach <= bound), slowest((reach <= bound) & (chances >= SURE))
    # A slower rate that fails by its best estimate can still be likely enough to be worth a trial.
    doubtful = slowest((chances > 0.5) | (reach <= bound))
    if doubtful == safe:
        hoped = 0 if safe is None else safe + 1
        doubtful = hoped if hoped < len(reach) and chances[hoped] > 1 - SURE else None
    trial = None
    if doubtful is not None:
        trial = _settling(problem, doubtful, promises.each[doubtful], leeways[doubtful])
    return Verdict(reach, bound, chances, rate, safe, trial)


def _leeway(promise: Promise, reach: float, bound: float) -> Floats:
    """Draws of log(bound / reach). The reach is taken to grow in proportion to the error."""
    if not (USUALLY_NONE < reach < np.inf and 0 < promise.error < np.inf):
        return np.array([np.inf if reach <= bound else -np.inf])
    sizes = np.sqrt(promise.squares.clip(min=np.finfo(float).tiny)) / promise.error
    return np.asarray(np.log(bound / reach) - np.log(sizes))


def _settling(problem: Problem, rate: int, promise: Promise, leeway: Floats) -> Settling:
    """The shortest usual length that is likely to end the doubt, or else the longest.

    Thinning a trial of L steps measures the log error with the variance spread² · horizon / L.
    """
    grid, interval = problem.grid, problem.intervals[rate]
    usual = [rounded(grid, steps) for steps in usual_lengths(grid).values() if is_whole(steps)]
    fast = max((s for s in usual if _THINNED * s <= interval), default=1)
    least = _LEAST_INTERVALS * interval
    most = max(promise.horizon, 2 * least)
    lengths = [steps for steps in usual if least <= steps <= most]
    lengths = lengths or [least * 2**k for k in range(int(np.log2(most / least)) + 1)]
    doubt = leeway.var()
    learned = doubt / (1 + promise.spread**2 * promise.horizon / np.array(lengths) / doubt)
    learned = learned.clip(min=1e-12)
    clear = special.ndtri(SURE) * np.sqrt((doubt - learned).clip(min=0))
    chances = sum(special.ndtr((side * leeway.mean() - clear) / learned**0.5) for side in (1, -1))
    index = int(np.argmax(chances >= _SETTLES)) if np.max(chances) >= _SETTLES else -1
    return Settling(rate, fast, lengths[index], float(np.asarray(chances)[index]))
