"""A series as it was observed: sources of known linear functions of one process on one grid."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Bools, Floats, Ints
from engine.records.errors import RecordError
from engine.records.grid import MAX_STEPS, Grid
from engine.records.placing import (
    file_sides,
    file_values,
    place,
    refiltered,
    stamps_for,
    steps_of_stamps,
)
from engine.records.rates import Indexer, similar, split_by_rate
from engine.records.source import KIND_NAMES, LARGEST, Kind, Source, check_magnitude, resolution_of
from engine.records.units import is_angle
from engine.records.zones import zone_named

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["KIND_NAMES", "Grid", "Kind", "Record", "Source"]


@dataclass(frozen=True, eq=False)
class Record:
    sources: tuple[Source, ...]
    grid: Grid = field(default_factory=Grid)
    name: str = "Series"
    unit: str = ""
    seasons: tuple[float, ...] = ()  # in base steps; each may or may not be there
    notes: tuple[str, ...] = ()  # what reading left out or assumed, as sentences
    earliest: float | None = None  # a stamp that the grid reaches back to even with no value there
    untimed: bool = False  # the file had no time column: steps count its rows
    nameless: bool = False  # the column had no name of its own: `name` is the file's or its title
    keys: dict[str, str] = field(default_factory=dict)  # its site and the like, by their columns

    @property
    def active(self) -> tuple[Source, ...]:
        return tuple(source for source in self.sources if source.enabled)

    @property
    def length(self) -> int:
        """The base steps from step 0 to the last active value."""
        return max((int(s.times[-1]) + 1 for s in self.active or self.sources), default=0)

    @property
    def is_angle(self) -> bool:
        """Whether the values are compass directions in degrees, which wrap round at 360."""
        return is_angle(self.name, self.unit, np.concatenate([s.values for s in self.sources]))

    @classmethod
    def from_arrays(
        cls,
        times: ArrayLike,
        values: ArrayLike,
        widths: ArrayLike = 1,
        kind: Kind = "point",
        period: float | None = None,
        *,
        grid: Grid | None = None,
        name: str = "Series",
        unit: str = "",
        censored: ArrayLike | None = None,
    ) -> Record:
        """Values that end at these base steps and cover `widths` steps. NaN is a gap.

        Each width and each rate becomes a source. `period` is a season that may be there.
        `censored` is -1 where the truth is below the value and +1 where above, else 0.
        """
        if kind not in ("point", "sum", "mean"):
            raise RecordError(f"The kind is “point”, “sum” or “mean”; “{kind}” is none of them.")
        if period is not None and not 1 <= period < np.inf:
            raise RecordError(f"A season lasts at least one step; {period} does not.")
        whole, grid, sources = _checked(times, values, widths, kind, censored), grid or Grid(), []
        for rows in _by_width(whole.widths):
            group = whole.take(rows)
            if (group.times[1:] <= group.times[:-1]).any():
                group = group.take(np.argsort(group.times, kind="stable"))
                if (twice := np.flatnonzero(np.diff(group.times) == 0)).size:
                    raise RecordError(f"Two values end at step {group.times[twice[0]]}.")
            for part in map(group.take, split_by_rate(group.times)):
                resolution = resolution_of(part.values, part.censored)
                sources.append(replace(part, name=rate_name(part, grid), resolution=resolution))
        check_magnitude(sources)
        sources.sort(key=lambda source: source.times[0] - source.widths[0])
        seasons = (float(period),) if period and period > 1 else ()
        return cls(tuple(sources), grid, name, unit, seasons, earliest=float(grid.stamps([0])[0]))

    def to_frame(self) -> pd.DataFrame:
        """A row per observed value: start, end (exclusive; = start for a reading), value, kind.

        `censored` is -1 where the truth is below the value and +1 where above, else 0.
        Sources that are switched off are there too; `source` and `enabled` tell them apart.
        """
        import pandas as pd

        starts, ends = zip(*(self.periods(source) for source in self.sources), strict=True)
        which = np.repeat(np.arange(len(starts)), [len(part) for part in starts])

        def column(parts: Iterable[Floats]) -> Any:
            stamps = np.concatenate(list(parts))
            if not self.grid.dated:
                return stamps
            whole = np.floor(stamps)
            micro = whole.astype(np.int64) * 10**6 + np.round((stamps - whole) * 1e6).astype(int)
            index = pd.DatetimeIndex(micro.view("datetime64[us]"))
            zone = self.grid.zone
            return index.tz_localize("UTC").tz_convert(zone_named(zone)) if zone else index

        return pd.DataFrame(
            {
                "start": column(starts),
                "end": column(ends),
                "value": np.concatenate([file_values(source) for source in self.sources]),
                "kind": pd.Index([source.kind for source in self.sources]).take(which),
                "source": pd.Index([source.name for source in self.sources]).take(which),
                "enabled": np.array([source.enabled for source in self.sources])[which],
                "censored": np.concatenate([file_sides(source) for source in self.sources]),
            }
        )

    def with_source(self, index: int, source: Source) -> Record:
        """The record with one source changed. A new kind or filter is placed from the stamps."""
        old = self.sources[index]
        if not 0 <= source.noise <= LARGEST:
            raise RecordError(
                f"Measurement noise is a standard deviation: zero or more, up to {LARGEST:g}."
            )
        if source.kind == "filter" and not (
            any(source.filter) and np.isfinite(source.filter).all()
        ):
            raise RecordError("A filter needs finite weights, at least one of them not zero.")
        if abs(source.ahead) > len(source.filter) + self.length:
            raise RecordError("A filter cannot be moved by more than the length of the record.")
        sources = list(self.sources)
        sources[index] = source
        if source.times is not old.times:
            sources[index] = replace(source, stamps=None) if source.stamps is old.stamps else source
        elif (source.kind, source.filter, source.ahead) != (old.kind, old.filter, old.ahead):
            sources = self._stamped()
            sources[index] = replace(source, stamps=sources[index].stamps, reason="")
            placed, grid = place(sources, self.grid, self.earliest)
            return replace(self, sources=placed, grid=grid)
        return replace(self, sources=tuple(sources))

    def regrid(self, step: float | str) -> Record:
        """The record on another base step: a number of present steps (0.5), or words ("1 day")."""
        grid = self.grid.with_step(step)
        ratio = self.grid.seconds / grid.seconds if grid.dated else self.grid.step / grid.step
        sources, grid = place([refiltered(s, ratio) for s in self._stamped()], grid, self.earliest)
        record = replace(self, sources=sources, grid=grid)
        if self.seasons == self.grid.calendar_seasons(self.length):
            return replace(record, seasons=grid.calendar_seasons(record.length))
        seasons = (float(f"{season * ratio:.12g}") for season in self.seasons)
        return replace(record, seasons=tuple(season for season in seasons if season >= 2))

    def with_seasons(self, text: str) -> Record:
        """The record with seasons such as "1 day, 1 week" to look for; blank or "none" for none."""
        words = [] if text.strip().lower() == "none" else re.split(r"[,;]", text)
        seasons = {self.grid.parse_duration(word) for word in words if word.strip()}
        if seasons and not 2 <= min(seasons) <= max(seasons) <= MAX_STEPS:
            raise RecordError(f"A season lasts from 2 to {MAX_STEPS:,} base steps.")
        return replace(self, seasons=tuple(sorted(seasons)))

    def between(self, first_step: int, last_step: int) -> Record:
        """The values that lie wholly within these steps, ends included. Steps keep numbers."""
        return self._keeping(
            (s.times - s.widths + 1 >= first_step) & (s.times <= last_step) for s in self.sources
        )

    def outside(self, first_step: int, last_step: int) -> Record:
        """The values that touch none of these steps, ends included."""
        return self._keeping(
            (s.times < first_step) | (s.times - s.widths >= last_step) for s in self.sources
        )

    def without(self, points: Iterable[tuple[int, int]]) -> Record:
        """The record less some values, each as (index in `sources`, step at which it ends)."""
        pairs = np.array(list(points), np.int64).reshape(-1, 2)
        return self._keeping(
            ~np.isin(source.times, pairs[pairs[:, 0] == index, 1])
            for index, source in enumerate(self.sources)
        )

    def _keeping(self, masks: Iterable[Bools]) -> Record:
        pairs = zip(self.sources, masks, strict=True)
        sources = tuple(_subset(source, keep, self.grid) for source, keep in pairs if keep.any())
        if not sources:
            raise RecordError("That would leave no values.")
        return replace(self, sources=sources)

    def _stamped(self) -> list[Source]:
        return [replace(source, stamps=stamps_for(source, self.grid)) for source in self.sources]

    def periods(self, source: Source) -> tuple[Floats, Floats]:
        """The stamps at which each of the file's values starts and ends; equal for a reading."""
        stamps = stamps_for(source, self.grid)
        if source.kind == "point" or (source.kind == "filter" and not stamps.periods):
            return stamps.moments, stamps.moments
        return stamps.starts, stamps.ends


def rate_name(source: Source, grid: Grid) -> str:
    """ "Monthly", or "Every 2 days"."""
    every = grid.duration(source.interval)
    names = {"1 hour": "Hourly", "1 day": "Daily", "1 week": "Weekly", "7 days": "Weekly"}
    names |= {"1 month": "Monthly", "3 months": "Quarterly", "12 months": "Yearly"}
    return (names | {"1 year": "Yearly"}).get(every, f"Every {every.removeprefix('1 ')}")


def _subset(source: Source, keep: Bools, grid: Grid) -> Source:
    if keep.all():
        return source
    if source.stamps and source.merged:
        rows = np.isin(steps_of_stamps(source, grid), source.times[keep])
        return replace(source.take(keep), stamps=source.stamps.take(rows))
    return source.take(keep)


def _whole(numbers: ArrayLike, what: str) -> Ints:
    array = np.asarray(numbers)
    if array.dtype.kind in "iu":
        return array.astype(np.int64)
    if array.dtype.kind != "f" or not (np.abs(array) < 2**53).all() or (array % 1).any():
        raise RecordError(f"The {what} must be whole numbers of base steps.")
    return array.astype(np.int64)


def _checked(
    times: ArrayLike, values: ArrayLike, widths: ArrayLike, kind: Kind, censored: ArrayLike | None
) -> Source:
    ends, spans = _whole(times, "times"), _whole(widths, "widths")
    try:
        numbers = np.array(values, float)
    except TypeError, ValueError:
        raise RecordError("The values must be numbers.") from None
    if ends.ndim != 1 or numbers.shape != ends.shape or spans.shape not in ((), ends.shape):
        raise RecordError(
            "Times, values and widths must be lists of one length; their shapes are "
            f"{ends.shape}, {numbers.shape} and {spans.shape}."
        )
    spans = spans if spans.ndim else np.full(len(ends), spans)
    sides = None if censored is None else np.asarray(censored)
    if sides is not None:
        if sides.dtype == bool or sides.shape != ends.shape or not np.isin(sides, (-1, 0, 1)).all():
            raise RecordError("`censored` holds -1 (below), 0 or +1 (above) for each value.")
        sides = sides.astype(np.int64)
    if not (known := np.isfinite(numbers)).all():
        if (infinite := np.isinf(numbers)).any():
            raise RecordError(f"The value at step {ends[infinite][0]} is infinite.")
        ends, numbers, spans = ends[known], numbers[known], spans[known]
        sides = None if sides is None else sides[known]
    if not len(ends):
        raise RecordError("There are no values.")
    if spans.min() < 1:
        raise RecordError("Each value covers at least one step.")
    if kind == "point" and spans.max() > 1:
        raise RecordError(
            "A reading covers one step. For wider values the kind is “sum” or “mean”."
        )
    if (early := ends + 1 < spans).any():
        raise RecordError(f"The value that ends at step {ends[early][0]} starts before step 0.")
    if ends.max() >= MAX_STEPS:
        raise RecordError(f"Step {ends.max():,} is past the limit of {MAX_STEPS:,} steps.")
    return Source("", kind, ends, numbers, spans, censored=sides)


def _by_width(widths: Ints) -> list[Indexer]:
    """Rows of each width. Calendar months on a daily grid count as one; 5 and 6 steps do not."""
    starts = np.r_[0, np.flatnonzero(widths[1:] != widths[:-1]) + 1]
    groups, edges = similar(widths[starts]), np.r_[starts, len(widths)]
    if len(np.unique(groups)) == len(groups):
        return [slice(start, end) for start, end in zip(starts, edges[1:], strict=True)]
    rows = np.repeat(groups, np.diff(edges))
    return [np.flatnonzero(rows == group) for group in np.unique(groups)]
