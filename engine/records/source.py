"""One stretch of values at one rate, all of one kind."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.records.errors import RecordError

Kind = Literal["point", "sum", "mean", "filter"]
KIND_NAMES: dict[Kind, str] = {
    "point": "reading",
    "sum": "total",
    "mean": "mean",
    "filter": "filter",
}

LARGEST = 1e120  # in size, and its inverse the least: sums of squares must fit a float

_SAMPLE = 2000
_NOT_PLACED = np.zeros(0, np.int64)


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
    censored: Ints | None = None  # likewise

    def take(self, rows: slice | Ints | Bools) -> Stamps:
        return Stamps(
            self.moments[rows],
            self.starts[rows],
            self.ends[rows],
            self.periods,
            None if self.values is None else self.values[rows],
            take_sides(self.censored, rows),
        )

    def mapped(self, move: Callable[[Floats], Floats]) -> Stamps:
        """The same stamps on another clock."""
        return replace(
            self, moments=move(self.moments), starts=move(self.starts), ends=move(self.ends)
        )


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
    # -1 where the truth is below the value and +1 where above, else 0; None with no such bound.
    censored: Ints | None = None

    @classmethod
    def from_stamps(cls, stamps: Stamps, values: Floats, censored: Ints | None = None) -> Source:
        """Readings that are not yet on a grid."""
        return cls("", "point", _NOT_PLACED, values, _NOT_PLACED).restamped(
            stamps, values, censored
        )

    def restamped(self, stamps: Stamps, values: Floats, censored: Ints | None = None) -> Source:
        """The source with other values, one for each stamp. It must then be placed on a grid."""
        censored = take_sides(censored, slice(None))
        resolution = resolution_of(values, censored)
        return replace(self, values=values, censored=censored, stamps=stamps, resolution=resolution)

    def take(self, rows: slice | Ints | Bools) -> Source:
        """Only these of the values. Stamps go too if they are not one for each value."""
        return replace(
            self,
            times=self.times[rows],
            values=self.values[rows],
            widths=self.widths[rows],
            censored=take_sides(self.censored, rows),
            stamps=self.stamps.take(rows) if self.stamps and not self.merged else None,
        )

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


def bound_text(value: float, side: int) -> str:
    """ "0.06", or "<0.05"."""
    return f"{('', '>', '<')[side]}{value:.12g}"


def take_sides(censored: Ints | None, rows: slice | Ints | Bools) -> Ints | None:
    """`censored` at these rows; None if none of them is a bound."""
    return None if censored is None or not (taken := censored[rows]).any() else taken


def merged_sides(censored: Ints | None, values: Floats, groups: Ints) -> Ints | None:
    """The side of each group's total or mean. It is a bound, unless bounds hardly count in it.

    The mean of 5 and <0.05 is known to 1%, which "below 2.525" would throw away.
    """
    if censored is None:
        return None
    sizes = np.abs(values) + np.finfo(float).tiny
    shares = np.bincount(groups, censored * sizes) / np.bincount(groups, sizes)
    return take_sides((np.sign(shares) * (np.abs(shares) > 0.1)).astype(np.int64), slice(None))


def check_magnitude(sources: Iterable[Source]) -> None:
    size = max(float(np.abs(source.values).max()) for source in sources)
    if size > LARGEST:
        raise RecordError(
            f"A value reaches {size:.3g}, and the limit is {LARGEST:g}. Give the values in a "
            "larger unit, or name it with --missing if it stands for no value."
        )
    if 0 < size < 1 / LARGEST:
        raise RecordError(
            f"No value is above {size:.3g} in size, and the least that can be analysed is "
            f"{1 / LARGEST:g}. Give the values in a smaller unit."
        )


def usual_gap(times: Floats | Ints) -> float:
    """The lower median of the gaps between increasing times, from a sample if there are many."""
    at = np.linspace(1, len(times) - 1, min(len(times) - 1, _SAMPLE)).round().astype(int)
    return float(np.sort(times[at] - times[at - 1])[(len(at) - 1) // 2])


def resolution_of(values: Floats, censored: Ints | None = None) -> float:
    """The largest step of which all differences between measured values are multiples, or 0.

    Euclid's algorithm with a running bound on rounding error. No decimal digit is looked at,
    so the answer scales with the data and ignores a shift.
    """
    values = values if censored is None else values[censored == 0]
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
