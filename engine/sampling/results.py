"""What plans promise for one goal. Everything here is instant, whatever the record's length."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.band import Band, tails
from engine.errors import MultirateError
from engine.sampling.plans import Plan
from engine.sampling.replay import Replay

DRAWS = 400


@dataclass(frozen=True, eq=False)
class Promise:
    """`error` is the root mean square; it is infinite where a period may have no sample.

    `squares` are draws of the long-run squared error, with the mean error², and `realised` of the
    error over the horizon. Draws with one index belong together from plan to plan. `spread` is the
    standard deviation of the log of an error realised over `horizon` steps, by chance alone.
    `truths` and `misses` are single figures and their signed errors.
    """

    plan: Plan
    error: float
    squares: Floats
    realised: Floats
    spread: float
    horizon: float
    truths: Floats
    misses: Floats
    replay: Replay | None = None
    replay_weight: float = 0.0  # of the record's own years, against the fit's futures
    fitted: float = 0.0  # the error on those futures alone

    @classmethod
    def certain(cls, plan: Plan, error: float, horizon: float, truths: Floats) -> Promise:
        draws = np.full(DRAWS, error)
        return cls(plan, error, draws**2, draws, 0.0, horizon, truths, np.full(len(truths), error))

    def scaled(self, factor: float) -> Promise:
        """In other units."""
        replay = self.replay and replace(
            self.replay, error=factor * self.replay.error, fitted=factor * self.replay.fitted
        )
        return replace(
            self,
            error=factor * self.error,
            fitted=factor * self.fitted,
            squares=factor**2 * self.squares,
            realised=factor * self.realised,
            truths=factor * self.truths,
            misses=factor * self.misses,
            replay=replay,
        )

    def sizes(self, *, relative: bool) -> Floats:
        sizes = np.abs(self.misses)
        if not relative or self.error == np.inf:
            return sizes
        infinite = np.where(sizes > 0, np.inf, 0.0)
        return np.divide(sizes, np.abs(self.truths), out=infinite, where=self.truths != 0)


class Verdicts(NamedTuple):
    """Chances for one period under each plan. It fails if its figure is over the allowance."""

    wrong_pass: Floats  # it truly fails, and is estimated to pass
    wrong_fail: Floats
    failing: Floats  # it truly fails


@dataclass(frozen=True, eq=False)
class Promises:
    """One promise for each plan, in their order."""

    each: tuple[Promise, ...]

    def __iter__(self) -> Iterator[Promise]:
        return iter(self.each)

    @property
    def errors(self) -> Floats:
        return np.array([promise.error for promise in self])

    @property
    def squares(self) -> Floats:
        """(draws, plans) of the long-run squared error."""
        return np.column_stack([promise.squares for promise in self])

    @property
    def replayed(self) -> Floats:
        """The errors found by thinning the record; NaN where it cannot be thinned to a plan."""
        return np.array([promise.replay.error if promise.replay else np.nan for promise in self])

    def band(self, level: float = 0.9) -> Band:
        """The root mean square error, and the range of what the horizon will realise."""
        ends = np.array([_quantiles(p.realised, tails(level)) for p in self]).reshape(-1, 2)
        return Band(self.errors, *_around(self.errors, ends))

    def within(self, share: float = 0.9, *, relative: bool = False, level: float = 0.9) -> Band:
        """The error that this share of the figures stay within, and the doubt about it.

        A `relative` error is a fraction of the true figure.
        """
        if not 0 < share < 1:
            raise MultirateError(f"A share lies between 0 and 1, such as 0.9; {share} does not.")
        centre = np.array([_quantiles(p.sizes(relative=relative), (share,))[0] for p in self])
        ends = np.ones((len(centre), 2))
        for row, promise in zip(ends, self, strict=True):
            if 0 < promise.error < np.inf:
                row[:] = (
                    _quantiles(promise.squares, tails(level)) / np.median(promise.squares)
                ) ** 0.5
        return Band(centre, *_around(centre, centre[:, None] * ends))

    def chances(self, tolerance: float, *, relative: bool = False) -> Floats:
        """The share of figures that err by no more than the tolerance."""
        return np.array([np.mean(p.sizes(relative=relative) <= tolerance) for p in self])

    def verdicts(self, allowance: float) -> Verdicts:
        """The allowance is in the figure's units: 35 / 365.25 for 35 days a year over a limit."""
        rows = []
        for promise in self:
            fails, seems = promise.truths > allowance, promise.truths + promise.misses > allowance
            chances = [np.mean(fails & ~seems), np.mean(~fails & seems)]
            rows.append([*chances, fails.mean()] if promise.error < np.inf else [np.nan] * 3)
        return Verdicts(*np.array(rows).reshape(-1, 3).T)


def _quantiles(draws: Floats, shares: tuple[float, ...]) -> Floats:
    """Without interpolation, which infinite draws would spoil."""
    return np.asarray(np.quantile(draws, shares, method="inverted_cdf"))


def _around(centre: Floats, ends: Floats) -> tuple[Floats, Floats]:
    return np.minimum(ends[:, 0], centre), np.maximum(ends[:, 1], centre)
