"""Propose a base step: the longest that keeps apart all the times that were sampled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from engine.arrays import Floats
from engine.records.clocks import SECONDS, Clock, ticks_of, weekdays_of
from engine.records.grid import Grid
from engine.records.source import Stamps, usual_gap
from engine.records.zones import DAY, HOUR, wall_clock

_MONTH = SECONDS["month"]
_ROUND_SECONDS = np.array(
    [
        *(size * 10.0**power for power in range(-6, 0) for size in (1, 2, 5)),
        *(size * unit for unit in (1, 60) for size in (1, 2, 5, 10, 15, 20, 30)),
        *(size * HOUR for size in (1, 2, 3, 4, 6, 12)),
        *(size * DAY for size in (1, 2, 7, 14)),
        *(size * _MONTH for size in (0.5, 1, 3, 6, 12, 60, 120)),
    ]
)
_FINEST_SHARE = 12  # two rates get a common step only if it is at least 1/12 of the faster


@dataclass(frozen=True)
class Step:
    clock: Clock
    size: float
    even: bool = True  # the stamps keep to it, rather than being moved to it

    @property
    def length(self) -> float:
        return self.size * SECONDS.get(self.clock, 1.0)


def on_business_days(walls: Floats) -> bool:
    """Whether these are daily stamps that pass over weekends."""
    if len(walls) < 8 or not 0.9 * DAY < usual_gap(walls) < 1.1 * DAY:
        return False
    return bool((weekdays_of(walls) < 5).all())


def natural_step(stamps: Stamps, grid: Grid) -> Step:
    if not grid.dated:
        times = np.sort(stamps.moments)
        if len(times) < 2:
            return Step("number", 1.0)
        power = 10.0 ** math.floor(math.log10(usual_gap(times)))
        return Step("number", *_size(times, power * np.array([0.1, 0.2, 0.5, 1, 2, 5, 10])))
    lengths = stamps.ends - stamps.starts
    if stamps.periods and lengths.min() > 27 * DAY:
        months = ticks_of(np.r_[stamps.starts, stamps.ends], "month", grid.zone)
        if not (months % 1).any():
            return Step("month", float(np.gcd.reduce((months - months[0]).astype(np.int64))))
    times = np.union1d(stamps.starts, stamps.ends) if stamps.periods else stamps.moments
    if len(times) < 2:
        return Step("day", 1.0)
    daily = usual_gap(times) > 0.9 * DAY
    if daily and on_business_days(wall_clock(stamps.moments, grid.zone)):
        return Step("business day", 1.0)
    times = wall_clock(times, grid.zone) if daily else times
    size, even = _size(times, _ROUND_SECONDS)
    if stamps.periods and daily and (np.diff(times) % size).any() and not (times % DAY).any():
        size, even = DAY, True  # periods of unequal length need a step that divides them all
    if stamps.periods and size > 1.5 * (length := float(np.median(lengths))) > 0:
        size, even = length, True  # short periods with waits between
    clock: Clock = "day" if size >= DAY else "second"
    clock = "month" if size >= _MONTH / 2 and size in _ROUND_SECONDS else clock
    return Step(clock, float(f"{size / SECONDS[clock]:.12g}"), even)


def _size(times: Floats, round_sizes: Floats) -> tuple[float, bool]:
    gaps = np.diff(times)
    usual = usual_gap(times)
    usual = float(f"{usual:.9g}") if np.abs(times).max() < 1e6 * usual else round(usual, 6) or usual
    nearest = float(round_sizes[np.abs(np.log(round_sizes / usual)).argmin()])
    sample = gaps[:: max(1, len(gaps) // 20_000)]
    if (np.abs(sample / usual - np.round(sample / usual)) < 1e-4).mean() > 0.98 and (
        sample > 0.5 * usual
    ).mean() > 0.99:
        jittered = abs(nearest / usual - 1) < 1e-4 and (nearest == usual or _apart(times, nearest))
        return nearest if jittered else usual, True
    # A clock with jitter or drift: the mean gap, or a round one that stays in time with it.
    for guess in usual, nearest:
        counts = np.round(gaps / guess)
        steady = (counts >= 1) & (counts <= 3) & (np.abs(gaps / guess - counts) < 0.45)
        if not steady.any():
            continue
        mean = float(gaps[steady].sum() / counts[steady].sum())
        near = round_sizes[np.abs(round_sizes / mean - 1) < 0.05].tolist()
        near += [round(mean / DAY) * DAY] * (round_sizes is _ROUND_SECONDS and mean > DAY)
        for size in *near, *(float(f"{mean:.{digits}g}") for digits in (2, 3, 4, 6, 9)):
            turns = np.exp(
                2j * np.pi * ((times[:: max(1, len(times) // 2000)] - times[0]) / size % 1)
            )
            if (
                abs(size / mean - 1) < 0.05
                and abs(turns.mean()) > 0.7
                and _apart(times, size, np.angle(turns.mean()))
            ):
                return size, True
        if abs(usual / mean - 1) < 0.01 and (np.abs(gaps / usual - 1) < 0.01).mean() > 0.7:
            # A steady clock that was restarted now and then.
            return nearest if abs(nearest / usual - 1) < 0.01 else usual, True
    fitting = [float(size) for size in round_sizes[::-1] if usual / 30 <= size <= 1.05 * usual]
    fitting = fitting or [usual]
    return next((size for size in fitting if _apart(times, size)), fitting[-1]), False


def _apart(times: Floats, size: float, angle: float = 0.0) -> bool:
    """Whether nearly all the times fall on steps of their own."""
    steps = np.round((times - times[0]) / size - angle / (2 * np.pi))
    return bool((np.diff(steps) == 0).mean() <= 0.02)


def common_grid(steps: Sequence[Step], grid: Grid) -> Grid:
    """The shortest of the steps, divided further if the other even rates need that."""
    finest = min(steps, key=lambda step: (step.length, step.clock == "business day"))
    clock, size = finest.clock, finest.size
    for step in steps:
        if not (step.even and finest.even) or "business day" in (clock, step.clock):
            continue
        if step.clock == "month" and clock != "month":
            size = 1.0 if clock == "day" else size
            continue
        ratio = step.length / Step(clock, size).length
        fraction = Fraction(ratio).limit_denominator(_FINEST_SHARE)
        if abs(fraction - ratio) < 1e-6:
            size /= fraction.denominator
    return replace(grid, clock=clock, step=float(f"{size:.12g}"))
