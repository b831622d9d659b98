"""A plan that is made on the first half of a network's record, and carried out on the second.

Every figure is a sum of squared errors over that of monthly visits everywhere with the plain
estimate, at the same cost.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

import engine
from engine import Allocation, Record
from engine.arrays import Floats, Ints
from engine.inference.causes import Causes
from engine.inference.fitting.fit import updated
from engine.networks.planning import least_error
from engine.work import finish

INTERVALS = (7, 10, 14, 21, 25, 30, 42, 61, 91, 182)  # as the Network page offers
MONTH, YEAR = 30, 365
_PHASES = 4


@dataclass(frozen=True, eq=False)
class Halves:
    """(sites, days) values, NaN where missing."""

    values: Floats

    @property
    def half(self) -> int:
        return len(self.values[0]) // 2

    def record(self, site: int, visits: Ints | None = None) -> Record:
        """The first half, and the visits in the second."""
        times = np.arange(self.half) if visits is None else np.r_[: self.half, visits]
        return Record.from_arrays(times, self.values[site, times], period=365.25)

    def visits(self, interval: float, start: int) -> Ints:
        return np.arange(self.half + start % int(interval), self.values.shape[1], int(interval))

    def square(self, site: int, estimate: Floats, goal: str) -> float:
        """Of an estimate of each day of the second half."""
        misses = estimate - self.values[site, self.half :]
        if goal == "fill":
            return float(np.nanmean(misses[: -INTERVALS[-1]] ** 2))  # all plans have visits beyond
        years = misses[: len(misses) // YEAR * YEAR].reshape(-1, YEAR)
        return float(np.mean(np.nanmean(years, axis=1) ** 2))

    def plain(self, site: int, interval: float, goal: str) -> float:
        squares, days = [], np.arange(self.half, self.values.shape[1])
        for start in range(int(interval)):
            seen = np.r_[: self.half, self.visits(interval, start)]
            seen = seen[np.isfinite(self.values[site, seen])]
            estimate = np.interp(days, seen, self.values[site, seen])
            for first in range(0, len(days) - YEAR + 1, YEAR) if goal == "mean" else ():
                within = seen[(seen >= days[first]) & (seen < days[first] + YEAR)]
                if len(within):
                    estimate[first : first + YEAR] = self.values[site, within].mean()
            squares.append(self.square(site, estimate, goal))
        return float(np.mean(squares))


def compared(values: Floats) -> Iterator[tuple[str, str, float]]:
    """Each goal, the plan and estimate, and its ratio."""
    halves, sites = Halves(values), range(len(values))
    fits = [engine.fit(halves.record(site)) for site in sites]

    @cache
    def estimates(site: int, interval: float, helper: int, theirs: float) -> list[Floats]:
        fit, days, found = fits[site], np.arange(halves.half, values.shape[1]), []
        if helper >= 0:
            known = halves.record(helper, halves.visits(theirs, 0))
            fit = engine.fit(fit.record, indicators=[known])
        for start in (turn * int(interval) // _PHASES for turn in range(_PHASES)):
            beside = (halves.record(helper, halves.visits(theirs, start)),) if helper >= 0 else ()
            record = halves.record(site, halves.visits(interval, start))
            found.append(finish(updated(fit, record, Causes(beside))).predict(days).centre)
        return found

    def own(plan: Allocation, goal: str) -> float:
        theirs = np.where(plan.leans_on >= 0, plan.intervals[plan.leans_on], 0)
        each = zip(sites, plan.intervals, plan.leans_on, theirs, strict=True)
        squares = [[halves.square(s[0], e, goal) for e in estimates(*s)] for s in each]
        return float(np.mean(squares, axis=1).sum())

    for goal in "fill", "mean":

        def planned(goal: str = goal, **options: Any) -> Allocation:
            budget = len(fits) * YEAR / MONTH
            return engine.allocate(
                fits, goal, INTERVALS, budget, period=YEAR, current=MONTH, **options
            )

        plain = np.array([[halves.plain(site, k, goal) for k in INTERVALS] for site in sites])
        uniform, plan = plain[:, INTERVALS.index(MONTH)].sum(), planned()
        best = least_error(replace(plan.network, errors=plain**0.5), len(fits) * YEAR / MONTH)
        monthly = Allocation.of(plan.network, plan.network.current)
        yield goal, "the plan, plain estimate", plain[sites, plan.chosen].sum() / uniform
        yield goal, "the best in hindsight, plain estimate", best.loss / uniform
        yield goal, "monthly, own estimate", own(monthly, goal) / uniform
        yield goal, "the plan, own estimate", own(planned(estimator="fit"), goal) / uniform
        helped = planned(estimator="fit", neighbours=True)
        yield goal, "the plan with neighbours", own(helped, goal) / uniform
