"""Lay a plan over the record's own values, and over paths that are seen in just the same way."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.posterior.fit import Fit
from engine.records.grid import Grid
from engine.records.record import Source
from engine.sampling.axis import Axis, whole_cycles
from engine.sampling.futures import Paths, shocked
from engine.sampling.goals import Goal
from engine.sampling.plans import Plan, Schedule

_FEWEST_VALUES = 12
_FEWEST_INTERVALS = 3
_FEWEST_PATHS, _CELLS = 8, 50_000


@dataclass(frozen=True)
class Replay:
    """The error that a plan would have had on values `spacing` steps apart, taken as the truth.

    `period` is shorter than the goal's where the values span too little. `fitted` is the typical
    error of the same test on the fit's paths.
    """

    error: float
    fitted: float
    interval: float
    period: float | None
    spacing: float
    first: int
    last: int


@dataclass(frozen=True, eq=False)
class Stretch:
    """Values at one rate, as a regular series with gaps: `values` at `places` on the `axis`."""

    axis: Axis
    spacing: float
    places: Ints
    ends: Ints  # base steps
    widths: Ints
    values: Floats  # per step
    noise: float
    shift: int  # from its steps to those of the future in the same season

    @property
    def reach(self) -> int:
        """The last future step that stands in for one of its own."""
        return int(self.ends[-1]) + self.shift

    def beside(self, futures: Paths) -> Floats:
        """(1 + paths, steps): the record's values, then each path's, with the same gaps."""
        ends = self.ends + self.shift - futures.axis.start
        values = futures.values[: max(_FEWEST_PATHS, _CELLS // self.axis.length)]
        paths = values[:, ends]
        if self.widths.max() > 1:
            running = np.pad(values.cumsum(axis=1), ((0, 0), (1, 0)))
            paths = (running[:, ends + 1] - running[:, ends + 1 - self.widths]) / self.widths
        if self.noise:
            paths = paths + self.noise * np.random.default_rng(1).standard_normal(paths.shape)
        rows = np.full((1 + len(paths), self.axis.length), np.nan)
        rows[0, self.places], rows[1:, self.places] = self.values, paths
        return rows


def stretches_of(fit: Fit, most: int) -> list[Stretch]:
    """The last `most` steps of each source that is long enough to thin, fastest first."""
    found = [_stretch(source, fit, most) for source in fit.record.active if source.kind != "filter"]
    return sorted(filter(None, found), key=lambda each: (round(each.spacing), -len(each.ends)))


def _stretch(source: Source, fit: Fit, most: int) -> Stretch | None:
    record = fit.record
    kept = (source.times - source.widths >= source.times[-1] - most) & ~shocked(fit, source.times)
    ends, widths = source.times[kept], source.widths[kept]
    if len(ends) < _FEWEST_VALUES:
        return None
    gaps, first = np.diff(ends), int(ends[0] - widths[0] + 1)
    counts = np.rint(gaps / source.interval).clip(min=1).astype(np.int64)
    places, spacing = np.r_[0, np.cumsum(counts)], float(gaps.sum() / counts.sum())
    length = int(places[-1]) + 1
    axis = Axis(record.grid, first, length, record.length)
    if spacing != 1 or widths.max() > 1:
        axis = Axis(Grid(), 0, length, length)
    longest = max((season for season in fit.seasons if season <= most), default=1.0)
    shift = record.length - first
    cycles = whole_cycles(record.grid, record.seasons)
    whole = max((cycle for cycle in cycles if cycle <= longest), default=1)
    moved = round(ceil(shift / longest) * longest / whole) * whole
    mass = widths if source.kind == "sum" else 1
    values, noise = source.values[kept] / mass, source.noise / float(np.mean(mass))
    return Stretch(
        axis, spacing, places, ends, widths, values, noise, moved + whole * (moved < shift)
    )


def replayed(
    stretch: Stretch, futures: Paths, goal: Goal, plan: Plan
) -> tuple[Replay, Floats] | None:
    """The replay nearest to the plan, and its mean squared error on each path."""
    axis, interval = stretch.axis, plan.interval / stretch.spacing
    cycles = futures.cycles
    if stretch.spacing != 1:
        interval, cycles = round(interval), ()
    if (goal.ahead is None and interval < 1.5) or interval < 1:
        return None
    if max(interval, (goal.ahead or 0) / stretch.spacing) * _FEWEST_INTERVALS > axis.length:
        return None
    goal, rows = goal.stretched(1 / stretch.spacing), stretch.beside(futures)
    if goal.ahead and goal.ahead < 1:
        goal = goal.stretched(1 / goal.ahead)
    if goal.span and (found := _with_periods(goal, axis, rows[:1], interval)):
        goal, axis = found
    elif goal.span:
        return None
    schedule = Schedule.of(replace(plan, interval=interval), axis, cycles, goal.span)
    squares = []
    for values in rows[:1], rows[1:]:
        truths, estimates, _ = goal.cases(values, schedule, schedule.take(values))
        misses = estimates - truths
        if not (known := ~np.isnan(misses[0])).any():
            return None
        squares.append(np.mean(misses**2, axis=1, where=known))
    replay = Replay(
        float(squares[0][0]) ** 0.5,
        float(np.median(squares[1])) ** 0.5,
        interval * stretch.spacing,
        goal.span and goal.span * stretch.spacing,
        stretch.spacing,
        int(stretch.ends[0] - stretch.widths[0] + 1),
        int(stretch.ends[-1]),
    )
    return replay, squares[1]


def _with_periods(
    goal: Goal, axis: Axis, values: Floats, interval: float
) -> tuple[Goal, Axis] | None:
    """The goal's own periods if they hold most of the values, or else the longest that do."""
    span, seen = goal.span or 1.0, np.count_nonzero(~np.isnan(values))
    plain, best = Axis(Grid(), 0, axis.length, 0), None
    parts = max(1, round(axis.length / span))
    tries = [(span, axis)] + [(axis.length // (parts * n), plain) for n in (1, 2, 4, 8)]
    most = 0.0
    for length, own in tries:
        if length < interval * (1 if own is axis else 2):
            break
        shorter = goal.stretched(length / span)
        used = np.count_nonzero(~np.isnan(shorter.figures(values, own)[0])) * length
        if used > 1.5 * most:
            best, most = (shorter, own), used
        if used >= 0.65 * seen:
            break
    return best
