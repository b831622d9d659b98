"""One stretch of values at one rate, all of one kind."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints

Kind = Literal["point", "sum", "mean", "filter"]
KIND_NAMES: dict[Kind, str] = {
    "point": "reading",
    "sum": "total",
    "mean": "mean",
    "filter": "filter",
}

_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Stamps:
    """A source's times as the file gave them, from which it can be put on any grid.

    A reading is taken at its moment; a total or mean runs from its start to its end (exclusive).
    """

    moments: Floats
    starts: Floats
    ends: Floats
    periods: bool = False  # the file names periods ("2004 Q1"), not instants
    values: Floats | None = None  # the file's values, while some of them share a step


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    kind: Kind
    times: Ints  # the base step at which each value ends, increasing
    values: Floats
    widths: Ints  # base steps covered
    filter: tuple[float, ...] = ()  # weights, oldest step first, the last on `times`
    noise: float = 0.0  # stated measurement noise: a standard deviation in data units
    resolution: float = 0.0  # the step to which values are rounded, 0 if none
    enabled: bool = True
    ahead: int = 0  # steps by which the filter ends after a value's own time
    moved: float = 0.0  # the furthest that a stamp moved to reach the grid, in steps
    reason: str = ""  # why the kind was guessed; empty if it was stated
    stamps: Stamps | None = None  # None where `times` and `widths` say it all

    @property
    def interval(self) -> int:
        """The usual number of base steps between values."""
        if len(self.times) < 2:
            return int(self.widths[0]) if len(self.times) and self.kind != "filter" else 1
        return int(usual_gap(self.times))

    @property
    def merged(self) -> int:
        """How many of the file's values were joined to a neighbour on the same step."""
        return len(self.stamps.moments) - len(self.times) if self.stamps else 0

    def weights(self, width: int) -> Floats:
        """The row of H for a value of that width, oldest step first."""
        if self.kind == "filter":
            return np.array(self.filter, float)
        return np.full(width, 1 / width if self.kind == "mean" else 1.0)


def usual_gap(times: Floats | Ints) -> float:
    """The lower median of the gaps between increasing times, from a sample if there are many."""
    at = np.linspace(1, len(times) - 1, min(len(times) - 1, _SAMPLE)).round().astype(int)
    return float(np.sort(times[at] - times[at - 1])[(len(at) - 1) // 2])


def resolution_of(values: Floats) -> float:
    """The largest step of which all differences between values are multiples, or 0.

    Euclid's algorithm with a running bound on rounding error. No decimal digit is looked at,
    so the answer scales with the data and ignores a shift.
    """
    levels = np.unique(values[:: max(1, len(values) // _SAMPLE)])
    if len(levels) < 3:
        return 0.0
    span = float(levels[-1] - levels[0])
    noise = max(1e-15 * float(np.abs(levels).max()), 1e-13 * span)
    gaps = np.sort(np.diff(levels))
    gaps = gaps[gaps > 100 * noise]
    if len(gaps) < 2:
        return 0.0
    step, error = float(gaps[0]), noise
    while step > 1e-6 * span and error < 1e-3 * step:
        counts = np.round(gaps / step)
        left, slack = np.abs(gaps - counts * step), noise + counts * error
        (misfits,) = np.nonzero(left > slack)
        if not misfits.size:
            return span / round(span / step) if slack.max() < 0.05 * step else 0.0
        step, error = float(left[misfits[0]]), float(slack[misfits[0]])
    return 0.0
