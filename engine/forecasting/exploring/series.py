"""A record seen at one rate, for the tools that need evenly spaced values.

Faster values are thinned or added up to that rate. Nothing is interpolated: a gap stays NaN.
"""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import MultirateError
from engine.forecasting.exploring.seasons import repeats, without_seasons
from engine.forecasting.settings import Preparation
from engine.records.record import Kind, Record, Source
from engine.records.source import take_sides


@dataclass(frozen=True)
class Series:
    values: Floats  # NaN in gaps
    times: Ints  # the base step at which each value ends
    widths: Ints
    kind: Kind
    step: float  # base steps from one value to the next
    resolution: float = 0.0
    noise: float = 0.0  # the stated standard deviation of measurement
    censored: Ints | None = None  # as a source's

    @property
    def seen(self) -> Bools:
        return ~np.isnan(self.values)

    @property
    def observed(self) -> Floats:
        return self.values[self.seen]

    def head(self, count: int) -> Series:
        return self.take(slice(count))

    def tail(self, count: int) -> Series:
        return self.take(slice(-count, None))

    def take(self, part: slice | Bools | Ints) -> Series:
        return replace(
            self,
            values=self.values[part],
            times=self.times[part],
            widths=self.widths[part],
            censored=take_sides(self.censored, part),
        )

    def following(self, count: int) -> Ints:
        """The base steps of the next values."""
        ahead = np.round(self.step * np.arange(1, count + 1)).astype(np.int64)
        times: Ints = self.times[-1] + ahead
        return times

    def seasons(self, record: Record) -> list[float]:
        """Values in each of the record's seasons that comes round twice, shortest first."""
        counts = (season / self.step for season in sorted(record.seasons))
        return [count for count in counts if 2 <= round(count) <= len(self.values) / 2]

    def season(self, record: Record, among: int | None = None) -> int:
        """The shortest of those that the first `among` values show, or else of all; or 0."""
        seasons = self.seasons(record)
        shown = (season for season in seasons if repeats(self.values[:among], season))
        return round(next(shown, min(seasons, default=0)))

    def require(self, count: int, tool: str) -> Floats:
        """The observed values, if there are that many and they vary."""
        values = self.observed
        if len(values) < count:
            raise MultirateError(
                f"{tool} needs at least {count} values at one rate, and there are {len(values)}."
            )
        if np.ptp(values) == 0:
            raise MultirateError(f"{tool} needs values that vary, and these are all the same.")
        return values


def rates(record: Record) -> tuple[Series, ...]:
    """The record at each of its rates, the one with the most values first."""
    groups: dict[tuple[object, ...], list[Source]] = {}
    for source in record.active:
        if len(source.times):
            key = (source.filter, int(np.median(source.widths)), source.interval)
            groups.setdefault(key, []).append(source)
    if not groups:
        raise MultirateError("There are no values to work with: tick at least one source.")
    found = [_at_rate(group, list(groups.values())) for group in groups.values()]
    return tuple(sorted(found, key=lambda series: (-int(series.seen.sum()), series.step)))


def prepare(record: Record, preparation: Preparation) -> Series:
    """One rate of the record after the log, removing seasons, differences and detrending."""
    found = rates(record)
    wanted = record.grid.parse_duration(preparation.interval) if preparation.interval else None
    if wanted:
        series = min(found, key=lambda rate: abs(rate.step - wanted))
    else:  # many values, but above all ones that cover the record evenly
        series = max(found, key=lambda rate: float(rate.seen.sum()) ** 3 * rate.step**2)
    values = series.values
    if preparation.log:
        if series.observed.min() <= 0:
            raise MultirateError("The log needs values above zero, and some of these are not.")
        values = np.log(values)
    if preparation.deseason:
        values, removed = without_seasons(values, series.seasons(record))
        if not removed:
            raise MultirateError("These values show no season to remove.")
    if preparation.lag:
        lag = round(record.grid.parse_duration(preparation.lag) / series.step)
        if not 1 <= lag < len(values):
            raise MultirateError(
                f"A difference must span at least {record.grid.duration(series.step)}, "
                "and less than the whole series."
            )
        values = _difference(values, lag)
    if preparation.difference:
        values = _difference(values, 1)
    seen = ~np.isnan(values)
    if not seen.any():
        raise MultirateError("No two values are the right distance apart to take a difference.")
    if preparation.detrend:
        time = series.times - series.times[seen].mean()
        values = values - values[seen].mean()
        values -= time * (time[seen] @ values[seen]) / max(float(time[seen] @ time[seen]), 1e-300)
    if values is not series.values and np.ptp(values[seen]) < _rounding(series, preparation.log):
        values = np.where(seen, values[seen].mean(), np.nan)
    rounded = not (preparation.log or preparation.deseason or preparation.detrend)
    return replace(series, values=values, resolution=series.resolution if rounded else 0.0)


def _rounding(series: Series, log: bool) -> float:
    """The size of what arithmetic leaves of an exact line, which is no variation to analyse."""
    return 1e-13 * (1.0 if log else float(np.abs(series.observed).max()))


def _difference(values: Floats, lag: int) -> Floats:
    return np.concatenate([np.full(lag, np.nan), values[lag:] - values[:-lag]])


def _at_rate(own: list[Source], groups: list[list[Source]]) -> Series:
    kind = own[0].kind
    times, widths, totals = _joined(own)
    step = _usual_step(np.diff(times)) if len(times) > 1 else widths[0]
    width, phase = int(widths[0]), int(times[-1])
    if kind != "filter" and (widths == width).all() and width <= step:
        for group in groups:
            if group is not own and group[0].kind != "filter":
                ends, sums = _gathered(*_joined(group), width, step, phase)
                after = np.searchsorted(times, ends - step // 2)
                new = after == np.searchsorted(times, ends + step // 2, side="right")
                times, order = np.unique(np.append(times, ends[new]), return_index=True)
                totals = np.append(totals, sums[new])[order]
        widths = np.full(len(times), width)
    slots = _slots(times, int(step))
    values = np.full(slots[-1] + 1, np.nan)
    values[slots] = totals / widths if kind == "mean" else totals
    every, sides = np.arange(len(values)), np.zeros(len(values), np.int64)
    for source in chain(*groups):
        if source.censored is not None and source.filter == own[0].filter:
            _, at, rows = np.intersect1d(times, source.times, return_indices=True)
            sides[slots[at]] |= source.censored[rows] * (source.widths[rows] == widths[at])
    return Series(
        values,
        np.round(np.interp(every, slots, times)).astype(np.int64),
        np.round(np.interp(every, slots, widths)).astype(np.int64),
        kind,
        float((times[-1] - times[0]) / slots[-1] if slots[-1] else step),
        min(source.resolution for source in own),
        max(source.noise for source in own),
        take_sides(sides, slice(None)),
    )


def _usual_step(distances: Ints) -> int:
    """The commonest, but in the lower half: gaps lengthen many of them, and jitter shortens few."""
    lengths, counts = np.unique(distances, return_counts=True)
    low, median = np.quantile(distances, [0.1, 0.5], method="lower")
    return int(np.clip(lengths[counts.argmax()], low, median))


def _slots(times: Ints, step: int) -> Ints:
    """Each value's place among evenly spaced ones, about `step` apart.

    Places are counted from the first time, which keeps the phase of a season. Where that fits
    worse, as with calendar months on a daily grid, each is counted from the one before.
    """
    order = np.arange(len(times))
    nearest = np.ceil((times - times[0]) / step - 0.5).astype(np.int64)
    fixed = np.maximum.accumulate(nearest - order) + order
    strides = np.maximum(1, np.ceil(np.diff(times) / step - 0.5)).astype(np.int64)
    running = np.append(0, np.cumsum(strides))

    def straying(slots: Ints) -> float:
        return float(np.std(times - slots * (times[-1] - times[0]) / max(slots[-1], 1)))

    return min(running, fixed, key=straying)


def _joined(sources: list[Source]) -> tuple[Ints, Ints, Floats]:
    """Times, widths and values in order and once each, with means turned into totals."""
    times, order = np.unique(np.concatenate([s.times for s in sources]), return_index=True)
    totals = np.concatenate([s.values * (s.widths if s.kind == "mean" else 1) for s in sources])
    return times, np.concatenate([s.widths for s in sources])[order], totals[order]


def _gathered(
    times: Ints, widths: Ints, totals: Floats, width: int, step: int, phase: int
) -> tuple[Ints, Floats]:
    """Totals of `width` steps ending at phase + k·step, wherever the parts tile one exactly."""
    ends = times + (phase - times) % step
    inside = times - widths >= ends - width
    inside[1:] &= times[1:] - widths[1:] >= times[:-1]
    ends, cell = np.unique(ends[inside], return_inverse=True)
    whole = np.bincount(cell, widths[inside]) == width
    return ends[whole], np.bincount(cell, totals[inside])[whole].astype(float)


def per_step(source: Source) -> Floats:
    """The constant series that would give each value, on which all kinds and rates compare.

    A filter whose weights cancel has no such level, and keeps its values.
    """
    if source.kind == "sum":
        return source.values / source.widths
    mass = sum(source.filter)
    return source.values / mass if abs(mass) > 1e-9 * np.abs(source.filter).sum() else source.values
