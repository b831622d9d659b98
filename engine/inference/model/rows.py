"""A record as the rows of H in y = Hx + noise, with nothing counted twice."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from engine.arrays import Bools, Floats, Ints, compiled
from engine.errors import FitError
from engine.inference.model.sums import Sums
from engine.records.record import Record
from engine.records.source import usual_gap

OUTAGE = 200_000  # steps without a value, across which the series is taken to forget itself
_FEW_VALUES = 8


@dataclass(frozen=True)
class Rows:
    """Values in order of their last step. Row i has the weights filters[shapes[i]]."""

    ends: Ints
    values: Floats
    shapes: Ints
    sources: Ints  # places in `record.active`
    noise: Floats  # variance, from rounding and stated noise
    exact: Bools  # no stated noise
    resolutions: Floats
    censored: Ints  # -1 where the truth is below the value, +1 where above
    filters: tuple[Floats, ...]

    @classmethod
    def of(cls, record: Record) -> Rows:
        """The rows that are fitted: all but those that finer rows already determine."""
        rows = cls.all_of(record)
        spanned = rows.overlaps().rows
        return rows.take(np.delete(np.arange(len(rows)), spanned)) if len(spanned) else rows

    @classmethod
    def all_of(cls, record: Record) -> Rows:
        sources = record.active
        counts = [len(source.values) for source in sources]
        if not sum(counts):
            raise FitError("There are no values to fit. Tick at least one source.")
        known: dict[tuple[float, ...], int] = {}
        shapes = []
        for source in sources:
            widths = np.flatnonzero(np.bincount(source.widths))
            shape_of = np.zeros(widths.max(initial=0) + 1, dtype=np.int64)
            for width in widths:
                shape_of[width] = known.setdefault(tuple(source.weights(int(width))), len(known))
            shapes.append(shape_of[source.widths])
        rows = cls(
            ends=np.concatenate([source.times for source in sources]),
            values=np.concatenate([source.values for source in sources]),
            shapes=np.concatenate(shapes),
            sources=np.repeat(np.arange(len(sources)), counts),
            noise=np.repeat([s.noise**2 + s.resolution**2 / 12 for s in sources], counts),
            exact=np.repeat([source.noise == 0 for source in sources], counts),
            resolutions=np.repeat([source.resolution for source in sources], counts),
            censored=np.concatenate(
                [np.zeros_like(s.times) if s.censored is None else s.censored for s in sources]
            ),
            filters=tuple(np.array(weights, dtype=float) for weights in known),
        )
        if np.all(np.diff(rows.ends) > 0):
            return rows
        return rows.take(np.lexsort((rows.widths, rows.ends)))

    def __len__(self) -> int:
        return len(self.ends)

    @cached_property
    def widths(self) -> Ints:
        return np.array([len(weights) for weights in self.filters])[self.shapes]

    @cached_property
    def starts(self) -> Ints:
        return self.ends - self.widths + 1

    @cached_property
    def masses(self) -> Floats:
        """What each row gives for a series that is 1 throughout."""
        return np.array([weights.sum() for weights in self.filters])[self.shapes]

    @cached_property
    def per_step(self) -> Floats:
        return self.values / np.where(np.abs(self.masses) > 1e-9, self.masses, 1)

    @cached_property
    def span(self) -> int:
        return int(self.ends[-1] - self.starts[0]) + 1

    @cached_property
    def interval(self) -> float:
        """The usual steps between the values of the fastest source that has more than a few."""
        counts = np.bincount(self.sources)
        ample = np.flatnonzero(counts >= max(2, min(_FEW_VALUES, int(counts.max()))))
        gaps = [usual_gap(self.ends[self.sources == source]) for source in ample]
        return max(1.0, min(gaps, default=self.span / len(self)))

    @cached_property
    def folding(self) -> int:
        """The commonest spacing over one step, if enough of the record has it to fold spectra."""
        gaps = np.diff(self.ends)
        spacings, counts = np.unique(gaps[gaps > 1], return_counts=True)
        if not len(counts) or counts.max() < 0.2 * len(gaps) or np.sum(gaps == 1) > 300:
            return 1
        return int(spacings[counts.argmax()])

    @cached_property
    def even(self) -> Bools:
        """Whether a row weights its steps equally, as readings, totals and means do."""
        return np.array([w[0] != 0 and np.ptp(w) == 0 for w in self.filters])[self.shapes]

    @cached_property
    def settled(self) -> Bools:
        """Whether a row is the exact reading, total or mean of its steps."""
        return np.asarray(self.even & self.exact & (self.censored == 0))

    @cached_property
    def sums(self) -> Sums:
        edges = np.cumsum([0] + [len(weights) for weights in self.filters])
        filters = Sums(edges[:-1], edges, np.concatenate(self.filters))
        return replace(filters.take(self.shapes), starts=self.starts)

    def take(self, index: Ints) -> Rows:
        columns = (field.name for field in fields(self) if field.name != "filters")
        return replace(self, **{name: getattr(self, name)[index] for name in columns})

    def outages(self, longest: int) -> Ints:
        """The rows that follow a gap of over `longest` steps and 50 intervals."""
        return np.flatnonzero(np.diff(self.ends) > max(longest, 50 * self.interval)) + 1

    def apply(self, series: Callable[[Ints], Floats]) -> Floats:
        """Hx, for x given as a function of the step."""
        if all(len(weights) == 1 for weights in self.filters):
            return self.masses * series(self.ends)
        return self.sums.total(series(self.sums.steps))

    def overlaps(self) -> Overlaps:
        """Find the rows that finer exact rows determine.

        A total is a difference of the running sum at its two edges, so totals are the links of a
        graph on those edges, and a total is determined exactly when it closes a loop.
        """
        if np.all(self.starts[1:] > self.ends[:-1]):
            return Overlaps(np.empty(0, dtype=np.int64), np.empty(0), np.empty(0))
        order = np.lexsort((self.noise, ~self.exact, self.widths))
        order = order[self.censored[order] == 0]
        uneven, order = order[~self.even[order]], order[self.even[order]]
        _, nodes = np.unique([self.starts[order], self.ends[order] + 1], return_inverse=True)
        weight = self.masses[order] / self.widths[order]
        totals = np.column_stack([self.values[order], np.sqrt(3 * self.noise[order])])
        totals /= np.column_stack([weight, np.abs(weight)])
        implied = _close_loops(nodes.reshape(2, -1), totals, self.exact[order]) * weight[:, None]
        order, implied = np.r_[order, uneven], np.r_[implied, self._from_readings(uneven)]
        spanned = ~np.isnan(implied[:, 0])
        return Overlaps(order[spanned], implied[spanned, 0], np.abs(implied[spanned, 1]))

    def implied(self, ends: Ints, width: int) -> Floats:
        """The sum of the `width` steps up to each end where exact rows determine it, else NaN."""
        first, last = ends.min(initial=0) - width, ends.max(initial=0)
        own = np.flatnonzero(self.settled & (self.ends > first) & (self.starts <= last))
        edges = np.r_[self.starts[own], ends - width + 1], np.r_[self.ends[own], ends] + 1
        totals = np.zeros((len(own) + len(ends), 2))
        totals[: len(own), 0] = self.per_step[own] * self.widths[own]
        nodes = np.unique(edges, return_inverse=True)[1].reshape(2, -1)
        return _close_loops(nodes, totals, np.arange(len(totals)) < len(own))[len(own) :, 0]

    def _from_readings(self, index: Ints) -> Floats:
        """The value and slack that exact single steps give these rows; NaN if one is missing."""
        single = np.flatnonzero((self.widths == 1) & self.settled)
        if not len(single) or not len(index):
            return np.full((len(index), 2), np.nan)
        sums = self.sums.take(index)
        at = single[np.searchsorted(self.ends[single], sums.steps).clip(max=len(single) - 1)]
        values = np.where(self.ends[at] == sums.steps, self.values[at] / self.masses[at], np.nan)
        slack = np.sign(sums.weights) * np.sqrt(3 * self.noise[at])
        return np.column_stack([sums.total(values), sums.total(slack)])


@dataclass(frozen=True)
class Overlaps:
    """Rows that their parts determine, the value that the parts give, and its rounding slack."""

    rows: Ints
    implied: Floats
    slack: Floats


@compiled
def _close_loops(nodes: Ints, totals: Floats, exact: Bools) -> Floats:
    """Union-find in which each node keeps its running sums relative to its parent."""
    count = 2 * len(totals)
    parent, size = np.arange(count), np.ones(count)
    offset, implied = np.zeros((count, 2)), np.full(totals.shape, np.nan)
    for row in range(len(totals)):
        low, high = nodes[0, row], nodes[1, row]
        value = slack = 0.0
        while parent[low] != low:
            value, slack, low = value - offset[low, 0], slack - offset[low, 1], parent[low]
        while parent[high] != high:
            value, slack, high = value + offset[high, 0], slack + offset[high, 1], parent[high]
        if low == high:
            implied[row, 0], implied[row, 1] = value, slack
        elif exact[row]:
            child, root, sign = (high, low, 1) if size[high] <= size[low] else (low, high, -1)
            parent[child] = root
            size[root] += size[child]
            offset[child, 0] = sign * (totals[row, 0] - value)
            offset[child, 1] = sign * (totals[row, 1] - slack)
    return implied
