"""Holidays as columns of the design: like a Sunday, until the data say otherwise."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.model import priors
from engine.inference.model.blocks import Block
from engine.inference.model.days import KINDS, Country, daily_waves, over_days, walls
from engine.inference.model.rows import Rows
from engine.inference.model.transforms import Scaling
from engine.records.clocks import SECONDS, weekdays_of
from engine.records.record import Record
from engine.records.zones import DAY

HOLIDAYS = "Holidays"
MOST_OWN = 24  # holidays or events that have a column of their own

_WEEKS = 104  # the latest, which show what a day of rest is like
_SLOTS = 48  # of the day, at most


def holiday_block(record: Record, country: Country, rows: Rows, scaling: Scaling) -> Block:
    rest = _rest(record, country, rows, scaling)
    holidays = _Holidays(record, country, rest)
    shares = np.array([priors.SUNDAY_SHARES.get(kind, 0.0) for kind in KINDS])
    own, kinds = len(holidays.named), len(KINDS)
    hours = daily_waves(record.grid, np.zeros(1, np.int64)).shape[1]
    major = np.isin(KINDS, ["holiday", "Christmas week", "Christmas Eve", "Christmas Day"])
    shapes = np.array(
        [
            np.r_[np.where(major, 1, near), np.full(own, apart), np.full(hours, 0.2)]
            for near, apart in product((0.3, 0.03), (1, 0.1))
        ]
    )
    if rest is None:
        return Block(HOLIDAYS, "calendar", holidays.columns, shapes)
    shapes = np.hstack([shapes, np.tile(0.05 + shares, (len(shapes), 1))])
    return Block(
        HOLIDAYS,
        "calendar",
        holidays.columns,
        shapes,
        np.inf,  # a series that keeps the week is taken to keep holidays
        means=np.r_[np.zeros(shapes.shape[1] - kinds), shares],
        least_size=priors.HOLIDAY_SD**2,
    )


@dataclass(frozen=True, eq=False)
class _Holidays:
    """What all holidays share, the kinds of day round them, and each holiday's own departure."""

    record: Record
    country: Country
    rest: Floats | None  # (weekdays, slots of the day): what it would add to be a day of rest

    @cached_property
    def named(self) -> list[str]:
        """The commonest holidays of the record and of the year after it."""
        ends = walls(self.record.grid, np.array([0, self.record.length])) // DAY
        days = self.country.days(int(ends[0]), int(ends[1]) + 366)
        names, places = np.unique(days.names, return_inverse=True)
        counts = np.bincount(places, days.kind("holiday") + days.kind("holiday on a weekend"))
        return [str(names[k]) for k in np.argsort(-counts, kind="stable")[:MOST_OWN] if names[k]]

    def columns(self, steps: Ints) -> Floats:
        """Most steps lie on ordinary days, where all are zero."""
        touched = np.flatnonzero(over_days(self.record.grid, steps, self._special)[:, 0])
        own = self._columns(steps[touched])
        columns = np.zeros((len(steps), own.shape[1]))
        columns[touched] = own
        return columns

    def _special(self, first: int, last: int) -> Floats:
        return np.asarray(self.country.days(first, last).kinds.sum(axis=1, keepdims=True))

    def _columns(self, steps: Ints) -> Floats:
        grid = self.record.grid
        table = over_days(grid, steps, self._daily)
        if grid.seconds > SECONDS["business day"]:
            return table * grid.seconds / DAY
        # Within the day, a day off has a shape of its own.
        off = table[:, [KINDS.index("holiday"), KINDS.index("Christmas week")]] @ [1, 0.5]
        waves = off[:, None] * daily_waves(grid, steps)
        if self.rest is None:
            return np.hstack([table, waves])
        # Departures are largest at the hours when working days differ most from days of rest.
        sizes = np.sqrt(np.mean(self.rest**2, axis=0))
        sizes = np.hypot(sizes, np.sqrt(np.mean(sizes**2))) / np.sqrt(2)
        weekdays, slots = _places(self.record, steps, len(sizes))
        weekend = np.isin(np.arange(7), self.country.weekend)[:, None]
        rest = np.where(weekend, self.rest[~weekend[:, 0]].mean(axis=0), self.rest)[weekdays, slots]
        kinds, own = np.hsplit(table, [len(KINDS)])
        # The series may keep a holiday of some regions fully, or not at all.
        share = kinds[:, KINDS.index("holiday")]
        either = np.sqrt(share * (1 - share)) / priors.HOLIDAY_SD * rest
        own = own * sizes[slots, None] + (own > 0) * either[:, None]
        return np.hstack(
            [kinds * sizes[slots, None], own, waves * sizes.mean(), kinds * rest[:, None]]
        )

    def _daily(self, first: int, last: int) -> Floats:
        days = self.country.days(first, last)
        weight = days.kind("holiday") + days.kind("holiday on a weekend") / 2
        own = np.array(days.names)[:, None] == np.array(self.named, str)
        return np.hstack([days.kinds, weight[:, None] * own])


def _places(record: Record, steps: Ints, slots: int) -> tuple[Ints, Ints]:
    wall = walls(record.grid, steps + 0.5)
    return weekdays_of(wall), (wall / DAY % 1 * slots).astype(np.int64)


def _rest(record: Record, country: Country, rows: Rows, scaling: Scaling) -> Floats | None:
    """The day of rest less each weekday, on ordinary days; None if the record shows no such thing.

    It is shrunk by how little its two halves, of alternate weeks, agree.
    """
    grid = record.grid
    week = 7 * DAY / grid.seconds
    single = (rows.widths == 1) & rows.even
    if grid.clock == "business day" or week < 7 or not single.any():
        return None
    single &= rows.ends > rows.ends[single][-1] - _WEEKS * week
    steps, values = rows.ends[single], scaling.forward(rows.per_step[single])
    ordinary = over_days(grid, steps, lambda *days: country.days(*days).kinds).max(axis=1) < 0.5
    steps, values = steps[ordinary], values[ordinary]
    slots = int(np.clip(round(week / 7), 1, _SLOTS))
    weeks = np.unique(steps // week, return_inverse=True)[1]
    cells = np.ravel_multi_index((weeks % 2, *_places(record, steps, slots)), (2, 7, slots))
    if (counts := np.bincount(cells, minlength=14 * slots)).min() == 0:
        return None
    profile = np.zeros(len(counts))
    for _ in range(3):  # each week has a level of its own, and some lack days
        levels = np.bincount(weeks, values - profile[cells]) / np.bincount(weeks)
        profile = np.bincount(cells, values - levels[weeks]) / counts
    halves = profile.reshape(2, 7, slots)
    halves = halves[:, None, country.rest_day] - halves
    rest = halves.mean(axis=0)
    agreed = float(np.sum(halves[0] * halves[1]) / (np.sum(rest**2) + 1e-300))
    return np.asarray(rest * agreed) if agreed > 0.5 else None
