"""Many sites' errors at once, by thinning their records.

Where a record has a value at nearly every step, the fit's futures add little to its replay but the
shape of the errors across intervals. In a large network the other sites give that shape, so nothing
needs to be simulated.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.inference.posterior.fit import Fit
from engine.sampling.axis import Axis, whole_cycles
from engine.sampling.futures import Paths, shocked, steps_per_base_step
from engine.sampling.goals import Forecast, Goal
from engine.sampling.plans import Plan, is_pooled
from engine.sampling.promises import settle
from engine.sampling.scoring import REACH, errors_on
from engine.sampling.steadying import luck_in

MANY_SITES = 30

_LEAST_SEEN = 0.9
_LEAST_PERIODS, _LEAST_INTERVALS = 2, 4
_CELLS_AT_ONCE = 150_000


def replayed_errors(fits: Sequence[Fit], goal: Goal, plans: Sequence[Plan]) -> dict[Fit, Floats]:
    """The plain estimate's errors, at the sites that allow it."""
    if not (found := replays(fits, goal, plans)):
        return {}
    errors, lucks = np.stack(list(found.values()), axis=1)
    intervals = np.array([plan.interval for plan in plans])
    return dict(zip(found, steadied(errors, lucks, intervals), strict=True))


def replays(fits: Sequence[Fit], goal: Goal, plans: Sequence[Plan]) -> dict[Fit, Floats]:
    """(2, plans): each such site's own errors, and the variances that luck gives their logs."""
    if any(plan.noise or plan.relative_noise for plan in plans):
        return {}
    span, slowest = goal.span or 0, max(plan.interval + plan.delay for plan in plans)
    least = max(
        _LEAST_PERIODS * span,
        _LEAST_INTERVALS * (min(slowest, span or slowest) + (goal.ahead or 0)),
    )
    alike = defaultdict(list)
    for fit in dict.fromkeys(fits):
        if (values := _values(fit)) is not None and len(values) >= least:
            record = fit.record
            axis = Axis(record.grid, record.length - len(values), len(values), record.length)
            alike[axis, record.seasons, is_pooled(record)].append((fit, values))
    found: dict[Fit, Floats] = {}
    for (axis, seasons, _), sites in alike.items():
        settled = [settle(plan, sites[0][0].record, 1.0) for plan in plans]
        count = max(1, _CELLS_AT_ONCE // axis.length)
        for first in range(0, len(sites), count):
            own, rows = zip(*sites[first : first + count], strict=True)
            paths = Paths(np.array(rows), axis, whole_cycles(axis.grid, seasons))
            found.update(zip(own, _thinned(paths, goal, settled).swapaxes(0, 1), strict=True))
    return found


def _values(fit: Fit) -> Floats | None:
    """At every step, and NaN in gaps and shocks; None if too few are known exactly."""
    record = fit.record
    first = max(record.length - REACH, min(int(source.times[0]) for source in record.active))
    values = np.full(record.length - first, np.nan)
    for source in record.active:
        if source.noise or source.kind == "filter":
            return None
        own = (source.widths == 1) & (source.times >= first)
        values[source.times[own] - first] = source.values[own]
    values[shocked(fit, np.arange(first, record.length))] = np.nan
    enough = np.isfinite(values).mean() >= _LEAST_SEEN
    return values if enough and steps_per_base_step(record) == 1 else None


def _thinned(paths: Paths, goal: Goal, plans: list[Plan]) -> Floats:
    """(2, sites, plans)."""
    seen, steps = np.isfinite(paths.values), np.arange(paths.axis.length)
    for values, own in zip(paths.values, seen, strict=True):
        if not own.all():
            values[~own] = np.interp(steps[~own], steps[own], values[own])
    result = np.zeros((2, len(seen), len(plans)))
    for (errors, lucks), plan in zip(result.transpose(2, 0, 1), plans, strict=True):
        own = Forecast(goal.lead + plan.delay) if isinstance(goal, Forecast) else goal.unscaled
        floor = own.least_square(plan.interval, paths.axis.length)
        too_slow = own.span and plan.interval > own.span * (1 + 1e-6)
        if too_slow or not (found := errors_on(own, paths, floor, replace(plan, delay=0.0))):
            errors[:] = np.inf
            continue
        # The straight lines across gaps have next to no error.
        errors[:] = goal.factor * np.exp(found.typicals) / seen.mean(axis=1) ** 0.5
        errors *= found.blocks.any(axis=1) | bool(floor)
        lucks[:] = found.lucks
    return result


def steadied(errors: Floats, lucks: Floats, intervals: Floats) -> Floats:
    """A site's log errors are the network's plus a straight line in the log interval, and luck."""
    known = np.isfinite(errors) & (errors > 0)
    sites = known.any(axis=1)
    usable = known[sites].all(axis=0)
    if sites.sum() < 2 or usable.sum() < 3:
        return errors
    at = np.ix_(sites, usable)
    logs, luck = np.log(errors[at]), (lucks[at] + lucks[at].mean(axis=0)) / 2
    away, places = logs - logs.mean(axis=0), np.log(intervals[usable])
    slopes, levels = np.polyfit(places, away.T, 1, w=(luck.mean(axis=0) + 0.01) ** -0.5)
    steady = errors.copy()
    steady[at] *= np.exp(-luck_in(away - levels[:, None] - slopes[:, None] * places, luck))
    return steady
