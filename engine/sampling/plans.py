"""A sampling plan, and the samples that it takes from paths at every phase."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import gcd, inf
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Ints
from engine.errors import MultirateError
from engine.records.record import Grid, Record
from engine.sampling.axis import Axis, whole_units

LONGEST = 600_000  # steps in an interval, period or lead: a year of minutes fits
_MOST_TURNS = 24  # places in a cycle that a rotating schedule visits


def checked_length(value: float, name: str, least: float = 0.0) -> float:
    if not isinstance(value, Real) or not 0 < value < inf or value < least:
        size = f"at least {least:g}" if least else "above zero"
        raise MultirateError(f"The {name} is a number of base steps, {size}; {value} is not.")
    if value > LONGEST:
        raise MultirateError(
            f"The {name} spans {value:,.0f} steps, and at most {LONGEST:,} can be handled. "
            "Choose a shorter one, or a coarser base step."
        )
    return float(f"{value:.11g}")


@dataclass(frozen=True)
class Plan:
    """One sample every `interval` steps. A whole number of months follows the calendar.

    A sample's measurement error has the standard deviation `noise` (None is what the record
    states) and, besides, `relative_noise` times its value. With `split`, those belong to a sample
    every `split` steps, whose respondents are shared among however many samples there are.
    A `pooled` sample is the total or mean of its whole interval; None follows the record.
    """

    interval: float
    rotating: bool = False  # moves through the hours and weekdays that it would be locked to
    noise: float | None = None
    relative_noise: float = 0.0
    split: float | None = None
    delay: float = 0.0  # steps from a sample to its publication
    pooled: bool | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "interval", checked_length(self.interval, "sampling interval"))
        if self.split is not None:
            checked_length(self.split, "interval of the sample that is split")
        if self.delay:
            checked_length(self.delay, "delay")
        for size in self.noise or 0.0, self.relative_noise:
            if not isinstance(size, Real) or not 0 <= size < inf:
                raise MultirateError(f"A measurement error is zero or more; {size} is not.")


def plans_of(
    intervals: ArrayLike,
    rotating: bool = False,
    noise: float | Sequence[float] | None = None,
    relative_noise: float | Sequence[float] = 0.0,
    split: float | None = None,
    delay: float = 0.0,
    pooled: bool | None = None,
) -> list[Plan]:
    """One for each interval. The two noises are one for all, or one for each."""
    try:
        columns = np.broadcast_arrays(
            *(np.array(part, object, ndmin=1) for part in (intervals, noise, relative_noise))
        )
    except ValueError:
        raise MultirateError("Give one measurement error, or one for each interval.") from None
    return [
        Plan(interval, rotating, sd, share, split, delay, pooled)
        for interval, sd, share in zip(*columns, strict=True)
    ]


def is_pooled(record: Record) -> bool:
    """Totals accumulate between visits. So do means, unless each covers just a day or less."""
    latest = max(record.active, key=lambda source: source.times[-1])
    short = record.grid.seconds < 90_000 or not record.grid.dated
    return latest.kind == "sum" or (
        latest.kind == "mean" and not (short and latest.widths.max() == 1)
    )


@dataclass(frozen=True, eq=False)
class Schedule:
    """(phases, samples) steps on an axis: each sample covers `firsts` to `times`, both included.

    Every phase has samples beyond both ends of the axis.
    """

    axis: Axis
    firsts: Ints
    times: Ints
    pooled: bool

    @classmethod
    def of(
        cls, plan: Plan, axis: Axis, cycles: tuple[int, ...] = (), period: float | None = None
    ) -> Schedule:
        """Totals that fit into the `period` are taken to line up with it, so have one phase."""
        edges, grid = axis.edges(plan.interval), axis.grid
        lengths, phases = np.diff(edges), np.arange(round(plan.interval))[:, None]
        if plan.pooled and period and _divides(plan.interval, period):
            phases = phases[:1]
            if not np.ptp(lengths):
                phases = (axis.edges(period)[2] - edges[:1, None]) % lengths[0]
        # The 31st of a short month is its last day, at the same hour.
        day = (
            round(grid.parse_duration("1 day")) if whole_units(grid, plan.interval, "month") else 1
        )
        day = max(day, 1)
        times = edges[:-1] + phases + day * ((lengths - 1 - phases).clip(max=0) // day)
        if plan.rotating and not plan.pooled:
            times += rotation(plan, grid, cycles, len(lengths))
        times = np.column_stack([times[:, 0] - lengths[0], times, times[:, -1] + lengths[-1]])
        if plan.pooled:
            return cls(axis, times[:, :-1], times[:, 1:] - 1, True)
        return cls(axis, times, times, False)

    def before(self, phases: Ints, steps: Ints) -> Ints:
        """In each of the phases, how many samples end before the step."""
        low = min(int(self.times.min()), int(steps.min()))
        stride = max(int(self.times.max()), int(steps.max())) - low + 1
        keys = (self.times + stride * np.arange(len(self.times))[:, None]).ravel()
        return np.asarray(
            np.searchsorted(keys, steps + stride * phases) - phases * self.times.shape[1]
        )

    def take(self, values: Floats) -> Floats:
        """(paths, phases, samples), each per step. NaN where a value is missing."""
        if not self.pooled or np.array_equal(self.firsts, self.times):
            return gather(values, self.times)
        level = np.fmin.reduce(values, axis=1)[:, None]  # a dry week then sums to exactly 0
        running = np.zeros((2, len(values), values.shape[1] + 1))
        np.cumsum([np.nan_to_num(values - level), np.isnan(values)], axis=-1, out=running[..., 1:])
        sums, gaps = (gather(r, self.times + 1) - gather(r, self.firsts) for r in running)
        return np.where(
            gaps == 0, level[:, None] + sums / (self.times + 1 - self.firsts).clip(1), np.nan
        )


def _divides(interval: float, period: float) -> bool:
    return abs(period / interval - round(period / interval)) < 1e-3


def gather(values: Floats, steps: Ints) -> Floats:
    """The values at these places on their last axis, and NaN beyond its ends."""
    taken = np.take(values, steps, axis=-1, mode="clip")
    taken[..., (steps < 0) | (steps >= values.shape[-1])] = np.nan
    return taken


def locked_spans(interval: float, grid: Grid, cycles: tuple[int, ...]) -> dict[int, int]:
    """For each cycle that the interval is locked to, the steps between the places it visits."""
    spans, finer = {}, 1
    if whole_units(grid, interval, "month") and grid.clock != "month":
        interval = max(1.0, grid.parse_duration("1 day"))
    for cycle in cycles if interval % 1 == 0 else ():
        if (span := gcd(int(interval), cycle)) > finer:
            spans[cycle] = finer = span
    return spans


def rotation(plan: Plan, grid: Grid, cycles: tuple[int, ...], count: int) -> Ints:
    """Steps by which to put off each sample, so that all parts of each locked cycle get a turn.

    The order 0, 2, 4, 6, 5, 3, 1 keeps the gaps nearly even.
    """
    turns, finer = np.zeros(count, np.int64), 1
    for span in locked_spans(plan.interval, grid, cycles).values():
        places = min(span // finer, _MOST_TURNS)
        order = np.r_[0:places:2, np.arange(1, places, 2)[::-1]]
        turns += np.resize(order, count) * (span // finer) // places * finer
        finer = span
    return turns
