"""The calendar's columns: public holidays, trading days, month length, Easter and events."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product

import numpy as np
from dateutil.easter import easter

from engine.arrays import Floats, Ints
from engine.errors import MultirateError
from engine.inference.causes import Causes
from engine.inference.model.blocks import Block
from engine.inference.model.days import KINDS, Country, Days, country_named
from engine.records.clocks import SECONDS, months_of, weekdays_of
from engine.records.grid import Grid
from engine.records.record import Record
from engine.records.zones import DAY, wall_clock

HOLIDAYS, TRADING_DAYS, EASTER, EVENTS = "Holidays", "Trading days", "Easter", "Events"

_MOST_OWN = 20  # holidays or events that have a column of their own
_DAILY_HARMONICS = 3
_EASTER_DAYS = ((-8, -1), (-2, 1))  # the shopping before it, and the long weekend
_EVENT_EDGES = np.array([-1, 0, 1, 2, 4, 8])  # of the stretches round an event, in its own lengths
# Prior log odds of effects that nobody asked for. Totals often have them, and levels seldom.
_UNASKED_ODDS = {True: -1.5, False: -4.0}


def calendar_blocks(record: Record, causes: Causes) -> tuple[Block, ...]:
    grid, blocks = record.grid, list[Block]()
    if causes.holidays:
        country = country_named(causes.holidays)
        if not grid.dated:
            raise MultirateError("Holidays need dates, and this series has none.")
        if grid.seconds <= SECONDS["quarter"]:
            blocks.append(Holidays(record, country).block())
    if grid.clock == "month" and grid.step in (1, 3):
        odds = _UNASKED_ODDS[any(source.kind == "sum" for source in record.active)]
        blocks += [
            Block(TRADING_DAYS, "calendar", partial(_trading_days, grid), _TRADING_SHAPES, odds),
            Block(EASTER, "calendar", partial(_easter, grid), np.eye(2) + 0.1, odds),
        ]
    if causes.events:
        blocks.append(_events(grid, np.unique(causes.events)))
    return tuple(block for block in blocks if block.name not in causes.left_out)


def _walls(grid: Grid, steps: Ints | Floats) -> Floats:
    return wall_clock(grid.stamps(steps), grid.zone)


def _over_days(grid: Grid, steps: Ints, daily: Callable[[int, int], Floats]) -> Floats:
    """The mean over each step of columns that are given for a range of days."""
    if grid.seconds <= SECONDS["business day"]:
        days = np.floor(_walls(grid, steps + 0.5) / DAY).astype(np.int64)
        first, last = (days.min(), days.max()) if len(days) else (0, 0)
        return np.asarray(daily(first, last)[days - first])
    starts, ends = (np.round(_walls(grid, s) / DAY).astype(np.int64) for s in (steps, steps + 1))
    first, last = (starts.min(), ends.max()) if len(steps) else (0, 0)
    sums = np.cumsum(np.pad(daily(first, last), ((1, 0), (0, 0))), axis=0)
    return np.asarray((sums[ends - first] - sums[starts - first]) / (ends - starts)[:, None])


def _daily_waves(grid: Grid, steps: Ints) -> Floats:
    """The harmonics of the day that the grid resolves."""
    orders = np.arange(1, min(_DAILY_HARMONICS, int(DAY / grid.seconds / 2)) + 1)
    angles = 2 * np.pi * (_walls(grid, steps + 0.5) / DAY % 1)[:, None] * orders
    return np.hstack([np.cos(angles), np.sin(angles)])


@dataclass(frozen=True, eq=False)
class Holidays:
    """What all holidays share, the kinds of day round them, and each holiday's own departure."""

    record: Record
    country: Country

    def block(self) -> Block:
        around = len(KINDS) - 1
        shared = self.columns(np.zeros(1, np.int64)).shape[1] - len(KINDS) - len(self.named)
        shapes = [
            np.r_[1, np.full(around, near), np.full(len(self.named), own), np.full(shared, hours)]
            for near, own, hours in product(
                (0.03, 0.3), (0.03, 0.3), (0.1, 0.5)[: 1 + (shared > 0)]
            )
        ]
        return Block(HOLIDAYS, "calendar", self.columns, np.array(shapes))

    @cached_property
    def named(self) -> list[str]:
        """The commonest holidays of the record and of the year after it."""
        ends = _walls(self.record.grid, np.array([0, self.record.length])) // DAY
        counts = Counter(self.country.days(int(ends[0]), int(ends[1]) + 366).names)
        del counts[""]
        return [name for name, _ in counts.most_common(_MOST_OWN)]

    def columns(self, steps: Ints) -> Floats:
        grid = self.record.grid
        table = _over_days(grid, steps, self._daily)
        if grid.seconds > SECONDS["business day"]:
            return table * grid.seconds / DAY
        if grid.seconds > DAY / 2:
            return table
        # Within the day, a day off has a shape of its own.
        off = table[:, [KINDS.index("holiday"), KINDS.index("Christmas week")]] @ [1, 0.5]
        return np.hstack([table, off[:, None] * _daily_waves(grid, steps)])

    def _daily(self, first: int, last: int) -> Floats:
        days: Days = self.country.days(first, last)
        weight = days.kind("holiday") + days.kind("holiday on a weekend") / 2
        own = np.array(days.names)[:, None] == np.array(self.named, str)
        return np.hstack([days.kinds, weight[:, None] * own])


# Working days against weekends, each weekday against the rest, leap years, and the month's length.
_TRADING_SHAPES = np.array(
    [
        np.r_[1, np.full(7, weekdays), leap, length]
        for weekdays, (leap, length) in product((0.02, 1.0), ((0.1, 0), (3, 0), (0, 3)))
    ]
)


def _trading_days(grid: Grid, steps: Ints) -> Floats:
    starts, ends = (np.round(_walls(grid, s) / DAY).astype(np.int64) for s in (steps, steps + 1))
    lengths = ends - starts
    until = (np.arange(7) - weekdays_of(starts * DAY)[:, None]) % 7
    extra = (lengths[:, None] - until + 6) // 7 - lengths[:, None] / 7
    months = (months_of(starts * DAY)[:, None] + np.arange(int(grid.step))) % 12
    usual = np.array([31, 28.2425, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])[months].sum(axis=1)
    working = extra[:, :5].sum(axis=1)
    return np.column_stack([working, extra, lengths - usual, lengths - grid.seconds / DAY])


def _easter(grid: Grid, steps: Ints) -> Floats:
    """The share of each stretch of days that falls in the step, less its usual share."""
    months = months_of(_walls(grid, steps + 0.5 / grid.step))[:, None] + np.arange(int(grid.step))
    years, places = np.unique(months // 12 + 1970, return_inverse=True)
    usual = _march_shares(np.arange(1900, 2100)).mean(axis=0)
    in_march = (_march_shares(years) - usual)[places.reshape(months.shape)]
    signs = (months % 12 == 2).astype(float) - (months % 12 == 3)
    return np.asarray((signs[..., None] * in_march).sum(axis=1))


def _march_shares(years: Ints) -> Floats:
    sundays = [easter(year) for year in years.clip(1583, 4099).tolist()]
    in_march = np.array([sunday.day + 31 * (sunday.month - 3) for sunday in sundays])
    shares = [(32 - in_march - first) / (last - first + 1) for first, last in _EASTER_DAYS]
    return np.asarray(np.transpose(shares).clip(0, 1))


def _events(grid: Grid, starts: Ints) -> Block:
    """One response that all share, and each one's departure. One given as a date lasts the day."""
    dates = grid.dated and grid.seconds <= DAY / 2 and not (_walls(grid, starts) % DAY).any()
    length = round(DAY / grid.seconds) if dates else 1
    own = starts if 1 < len(starts) <= _MOST_OWN else starts[:0]

    def columns(steps: Ints) -> Floats:
        begun = np.searchsorted(starts, steps[:, None] - length * _EVENT_EDGES, side="right")
        shared = -np.diff(begun, axis=1).astype(float)
        each = (own <= steps[:, None]) & (steps[:, None] < own + length)
        hours = shared[:, 1:2] * _daily_waves(grid, steps) if dates else shared[:, :0]
        return np.hstack([shared, hours, each])

    hours = columns(starts).shape[1] - len(own) - len(_EVENT_EDGES) + 1
    shapes = [
        np.r_[decay**2, decay ** np.arange(4), np.full(hours, 0.3), np.full(len(own), apart)]
        for decay, apart in product((0.01, 0.3, 0.8), (0.03, 0.5))
    ]
    return Block(EVENTS, "calendar", columns, np.unique(shapes, axis=0))
