"""A run of steps, and the calendar's periods and cycles on it."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor, isclose

import numpy as np

from engine.arrays import Ints
from engine.records.clocks import SECONDS, Clock, stamps_of, ticks_of
from engine.records.grid import Grid

_MONDAY = 4  # 5 January 1970
_FEW_EDGES = 5000


@dataclass(frozen=True)
class Axis:
    """`length` steps of the grid from `start`. Periods that no calendar names meet at `anchor`."""

    grid: Grid
    start: int
    length: int
    anchor: int

    def edges(self, every: float) -> Ints:
        """Where periods of that length begin, counted from `start` and reaching past both ends."""
        return _kept_edges(self, every) if self.length < _FEW_EDGES * every else self._edges(every)

    def _edges(self, every: float) -> Ints:
        grid, ends = self.grid, np.array([self.start, self.start + self.length, self.anchor], float)
        clock: Clock
        if count := whole_units(grid, every, "month"):
            clock = "month"
        elif grid.clock != "business day" and (count := whole_units(grid, every, "day")):
            clock = "day"
        else:
            first, last = (ends[:2] - self.anchor) / every
            steps = np.floor(every * np.arange(floor(first) - 1, ceil(last) + 2) + 1e-6)
            return steps.astype(np.int64) + self.anchor - self.start
        first, last, anchor = ticks_of(grid.stamps(ends), clock, grid.zone)
        origin = 0 if clock == "month" else _MONDAY if count == 7 else floor(anchor)
        numbers = np.arange(floor((first - origin) / count) - 1, ceil((last - origin) / count) + 2)
        stamps = stamps_of(origin + count * numbers.astype(float), clock, grid.zone)
        return np.ceil(grid.steps_of(stamps) - 1e-6).astype(np.int64) - self.start

    def periods(self, every: float, overhang: float = 0.0) -> Ints:
        """The edges of the periods that stick out by no more than that share of their length."""
        edges, slack = self.edges(every), overhang * every
        return np.asarray(edges[(edges >= -slack) & (edges <= self.length + slack)])


_kept_edges = lru_cache(maxsize=64)(Axis._edges)


def whole_units(grid: Grid, steps: float, unit: str) -> int:
    """How many calendar months or days the steps make; 0 unless that is a whole number."""
    if not grid.dated or (grid.clock == "month" and unit != "month"):
        return 0
    count = steps * grid.seconds / SECONDS[unit]
    return round(count) if isclose(count, round(count), rel_tol=3e-5) else 0


def whole_cycles(grid: Grid, seasons: tuple[float, ...] = ()) -> tuple[int, ...]:
    """The cycles that a schedule can lock to, shortest first: a whole number of steps each."""
    cycles = {*grid.calendar_seasons(2**62), *seasons}
    if grid.clock != "month":
        cycles = {c for c in cycles if not whole_units(grid, c, "month")}
    return tuple(sorted(round(c) for c in cycles if isclose(c, round(c), abs_tol=1e-6)))
