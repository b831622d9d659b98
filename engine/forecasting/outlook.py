"""Hindcast and forecast of the fit, at the base step or summed to longer periods."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.band import Band, normal_band
from engine.errors import MultirateError
from engine.forecasting.benchmarking import summing
from engine.forecasting.exploring.series import Series
from engine.inference.model.rows import Rows
from engine.inference.model.sums import Sums
from engine.inference.posterior.fit import Fit
from engine.records.clocks import SECONDS, ticks_of
from engine.records.grid import Grid
from engine.records.record import Record, Source
from engine.work import Work, portion

Combine = Literal["sum", "mean"]

FURTHEST = 100_000  # base steps ahead
LONGEST_GAP = 50_000  # base steps that a hindcast crosses
LONGEST_PATH = 1_500
_PATHS = 2_000
_MONDAY = 4  # days from the clock's zero to its first Monday


@dataclass(frozen=True)
class Periods:
    """Stretches of base steps, each summed or averaged."""

    ends: Ints
    widths: Ints
    combine: Combine = "sum"

    @classmethod
    def of(cls, series: Series) -> Periods:
        return cls(series.times, series.widths, "mean" if series.kind == "mean" else "sum")

    @property
    def starts(self) -> Ints:
        return self.ends - self.widths + 1

    def take(self, index: slice | Ints) -> Periods:
        return Periods(self.ends[index], self.widths[index], self.combine)

    def sums(self) -> Sums:
        weights = 1 / self.widths if self.combine == "mean" else np.ones(len(self.widths))
        edges = np.append(0, np.cumsum(self.widths))
        return Sums(self.starts, edges, np.repeat(weights, self.widths))


def first_step(record: Record) -> int:
    return min(int(source.times[0] - source.widths[0]) + 1 for source in record.active)


def hindcast_start(record: Record) -> int:
    """The first step, or the first after an outage that would dwarf the values' own hindcast."""
    rows = Rows.all_of(record)
    after = rows.outages(LONGEST_GAP)
    return int(rows.starts[after[-1] :].min()) if len(after) else first_step(record)


def _latest(record: Record) -> Source:
    return max(record.active, key=lambda source: (source.times[-1], -source.interval))


def usual_horizon(record: Record, every: str = "") -> int:
    """Base steps to forecast: two seasons or 24 values, but at most a fifth of the record.

    It is never less than three values, or two periods of length `every`.
    """
    interval = _latest(record).interval
    fifth = (record.length - hindcast_start(record)) // 5
    wanted = round(2 * max(record.seasons)) if record.seasons else 24 * interval
    longest = int(np.clip(min(record.seasons, default=0), 731, LONGEST_PATH))
    periods = int(1.9 * min(record.grid.parse_duration(every), FURTHEST)) if every else 0
    return min(max(min(wanted, fifth, longest), 3 * interval, periods), FURTHEST)


def periods_to(record: Record, last: int, every: str = "", combine: Combine = "sum") -> Periods:
    """Whole periods from `hindcast_start` to the one that holds step `last`.

    `every` is their length in words. Days, weeks, months and years follow the calendar.
    """
    grid, first = record.grid, hindcast_start(record)
    if not record.length <= last < record.length + FURTHEST:
        raise MultirateError(
            f"Forecast to a time after {grid.label(record.length - 1)}, where the data end, and at "
            f"most {grid.duration(FURTHEST)} later."
        )
    width = grid.parse_duration(every) if every else 1
    if not 1 <= width <= FURTHEST:
        raise MultirateError(
            f"A period lasts from {grid.duration(1)} to {grid.duration(FURTHEST)}."
        )
    steps = np.arange(first - 1, last + 2 + int(1.2 * width + 3) * (width > 1))
    numbers = period_numbers(grid, steps, every) if width > 1 else steps
    edges = steps[np.flatnonzero(np.diff(numbers))]
    edges = edges[: np.searchsorted(edges, last) + 1]
    if len(edges) < 2:
        raise MultirateError(f"No whole period of {every} fits. Forecast further, or shorten it.")
    return Periods(edges[1:], np.diff(edges), combine)


def next_due(record: Record) -> Periods:
    """The value that the latest source would give next."""
    source = _latest(record)
    end, width, grid = record.length - 1 + source.interval, int(source.widths[-1]), record.grid
    if source.kind in ("point", "filter") or width == 1:
        return Periods(np.array([end]), np.ones(1, np.int64))
    months = source.widths.mean() * grid.seconds / SECONDS["month"]
    if np.ptp(source.widths) and grid.dated and months > 0.9:
        whole = periods_to(record, record.length, f"{round(months)} months", source.kind)
        return whole.take(slice(-1, None))
    return Periods(np.array([end]), np.array([width]), source.kind)


def observed(record: Record, periods: Periods) -> tuple[Floats, Ints]:
    """Each period's value where one source's values tile it, the fastest first; else NaN.

    With it comes the side on which the truth lies, where that is one value and only a limit. A sum
    of several values that holds a limit is not observed.
    """
    values, sides = np.full(len(periods.ends), np.nan), np.zeros(len(periods.ends), np.int64)
    for source in sorted(record.active, key=lambda source: -source.widths.min()):
        if source.kind != "filter":
            firsts = np.searchsorted(source.times - source.widths + 1, periods.starts)
            stops = np.maximum(firsts, np.searchsorted(source.times, periods.ends, side="right"))
            censored = np.zeros_like(source.times) if source.censored is None else source.censored
            covered, limits = (np.append(0, np.cumsum(n)) for n in (source.widths, censored != 0))
            tiled = covered[stops] - covered[firsts] == periods.widths
            tiled &= (limits[stops] == limits[firsts]) | (stops - firsts == 1)
            amounts = source.values * (source.widths if source.kind == "mean" else 1)
            values[tiled] = summing(firsts[tiled], (stops - firsts)[tiled], amounts).sum(axis=1)
            sides[tiled] = censored[firsts[tiled]]
    return values / periods.widths if periods.combine == "mean" else values, sides


def predict(fit: Fit, periods: Periods, levels: tuple[float, ...]) -> Work[list[Band]]:
    """A band for each level."""
    parts = np.empty((len(levels), 3, len(periods.ends)))
    widths = np.unique(periods.widths).tolist()
    for index, width in enumerate(widths):
        alike = periods.widths == width
        work = fit.predict_work(periods.ends[alike], levels, width, periods.combine)
        bands = yield from portion(work, index / len(widths), (index + 1) / len(widths))
        parts[..., alike] = [(band.centre, band.lower, band.upper) for band in bands]
    return [Band(*part) for part in parts]


def predict_values(fit: Fit, series: Series, places: Ints, level: float) -> Work[Band]:
    """Values of a series as they would be measured, with its stated noise in the band."""
    (band,) = yield from predict(fit, Periods.of(series).take(places), (level,))
    noise = normal_band(np.zeros(1), np.array(series.noise), level).upper
    below, above = (np.hypot(band.centre - edge, noise) for edge in (band.lower, band.upper))
    return Band(band.centre, band.centre - below, band.centre + above) if series.noise else band


def sample_paths(fit: Fit, periods: Periods) -> Work[Floats]:
    """(paths, periods) for as many of the first periods as lie within `LONGEST_PATH` steps."""
    count = int(np.searchsorted(np.cumsum(periods.widths), LONGEST_PATH, side="right"))
    if not count:
        return np.empty((_PATHS, 0))
    return (yield from period_paths(fit, periods.take(slice(count)), _PATHS))


def period_paths(fit: Fit, periods: Periods, count: int) -> Work[Floats]:
    """(count, periods) joint draws."""
    sums = periods.sums()
    steps = yield from fit.paths_work(sums.steps, count, fit.settings.seed)
    return np.add.reduceat(steps * sums.weights, sums.edges[:-1], axis=1)


@dataclass(frozen=True)
class Passing:
    each: Floats  # the probability of being past the threshold in each period
    so_far: Floats  # and of having been past it at least once; as long as the paths


def passing(
    fit: Fit, periods: Periods, paths: Floats, threshold: float, above: bool
) -> Work[Passing]:
    each = np.empty(len(periods.ends))
    for width in np.unique(periods.widths):
        alike = periods.widths == width
        law = yield from fit.predictive(periods.ends[alike], int(width), periods.combine)
        each[alike] = law.probability_above(threshold)
    each = each if above else 1 - each
    past = paths > threshold if above else paths <= threshold
    so_far = np.logical_or.accumulate(past, axis=1).sum(axis=0) / (len(paths) + 0.5)
    # The exact probabilities bound what is counted from paths, on both sides.
    exact = each[: len(so_far)]
    return Passing(each, np.clip(so_far, np.maximum.accumulate(exact), np.cumsum(exact)))


def on_calendar(grid: Grid, periods: Periods) -> tuple[Grid, Periods]:
    """The periods counted in the longest of years, quarters, months and days that they keep to.

    A step belongs to the one that holds its middle. So the mean of four or five weeks stands for
    a month's, but their total does not.
    """
    straddling = grid.clock in ("day", "second") and grid.seconds > SECONDS["day"]
    if not grid.dated or (straddling and periods.combine == "sum"):
        return grid, periods
    for unit in ("1 year", "3 months", "1 month", "1 day"):
        longer = replace(grid.with_step(unit), origin=0.0)
        if periods.widths.min() > 1 and longer.seconds > grid.seconds:
            edges = periods.starts - 1, periods.starts, periods.ends, periods.ends + 1
            before, first, last, after = (period_numbers(grid, steps, unit) for steps in edges)
            if (before < first).all() and (last < after).all():
                ends, widths = last.astype(np.int64), (last - before).astype(np.int64)
                return longer, Periods(ends, widths, periods.combine)
    return grid, periods


def period_numbers(grid: Grid, steps: Ints, every: str) -> Floats:
    """Which day, week, month or other period each step lies in."""
    longer = grid.with_step(every)
    if not grid.dated:
        return np.asarray(np.floor((grid.origin + (steps + 0.5) * grid.step) / longer.step))
    ticks = ticks_of(grid.stamps(steps + 0.5), longer.clock, grid.zone)
    weeks = longer.clock == "day" and longer.step % 7 == 0
    return np.asarray(np.floor((ticks - _MONDAY * weeks) / longer.step))
