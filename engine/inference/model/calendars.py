"""The calendar's columns: public holidays, trading days, month length, Easter and events."""

from functools import partial
from itertools import product

import numpy as np
from dateutil.easter import easter

from engine.arrays import Floats, Ints
from engine.errors import MultirateError
from engine.inference.causes import Causes
from engine.inference.model import priors
from engine.inference.model.blocks import Block
from engine.inference.model.days import country_named, daily_waves, walls
from engine.inference.model.holiday_effects import MOST_OWN, holiday_block
from engine.inference.model.rows import Rows
from engine.inference.model.transforms import Scaling
from engine.records.clocks import SECONDS, months_of, weekdays_of
from engine.records.grid import Grid
from engine.records.record import Record
from engine.records.zones import DAY

TRADING_DAYS, EASTER, EVENTS = "Trading days", "Easter", "Events"

_EASTER_DAYS = ((-8, -1), (-2, 1))  # the shopping before it, and the long weekend
_EVENT_EDGES = np.array([-1, 0, 1, 2, 4, 8])  # of the stretches round an event, in its own lengths


def calendar_blocks(
    record: Record, causes: Causes, rows: Rows, scaling: Scaling
) -> tuple[Block, ...]:
    grid, blocks = record.grid, list[Block]()
    if causes.holidays:
        country = country_named(causes.holidays)
        if not grid.dated:
            raise MultirateError("Holidays need dates, and this series has none.")
        if grid.seconds <= SECONDS["quarter"]:
            blocks.append(holiday_block(record, country, rows, scaling))
    if grid.clock == "month" and grid.step in (1, 3):
        odds = priors.CALENDAR_LOG_ODDS[any(source.kind == "sum" for source in record.active)]
        blocks += [
            Block(TRADING_DAYS, "calendar", partial(_trading_days, grid), _TRADING_SHAPES, odds),
            Block(EASTER, "calendar", partial(_easter, grid), np.eye(2) + 0.1, odds),
        ]
    if causes.events:
        blocks.append(_events(grid, np.unique(causes.events)))
    return tuple(block for block in blocks if block.name not in causes.left_out)


# Working days against weekends, each weekday against the rest, leap years, and the month's length.
_TRADING_SHAPES = np.array(
    [
        np.r_[1, np.full(7, weekdays), leap, length]
        for weekdays, (leap, length) in product((0.02, 1.0), ((0.1, 0), (3, 0), (0, 3)))
    ]
)


def _trading_days(grid: Grid, steps: Ints) -> Floats:
    starts, ends = (np.round(walls(grid, s) / DAY).astype(np.int64) for s in (steps, steps + 1))
    lengths = ends - starts
    until = (np.arange(7) - weekdays_of(walls(grid, steps))[:, None]) % 7
    extra = (lengths[:, None] - until + 6) // 7 - lengths[:, None] / 7
    months = (months_of(walls(grid, steps))[:, None] + np.arange(int(grid.step))) % 12
    usual = np.array([31, 28.2425, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])[months].sum(axis=1)
    working = extra[:, :5].sum(axis=1)
    return np.column_stack([working, extra, lengths - usual, lengths - grid.seconds / DAY])


def _easter(grid: Grid, steps: Ints) -> Floats:
    """The share of each stretch of days that falls in the step, less its usual share."""
    months = months_of(walls(grid, steps + 0.5 / grid.step))[:, None] + np.arange(int(grid.step))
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
    dates = grid.dated and grid.seconds <= DAY / 2 and not (walls(grid, starts) % DAY).any()
    length = round(DAY / grid.seconds) if dates else 1
    own = starts if 1 < len(starts) <= MOST_OWN else starts[:0]

    def columns(steps: Ints) -> Floats:
        begun = np.searchsorted(starts, steps[:, None] - length * _EVENT_EDGES, side="right")
        shared = -np.diff(begun, axis=1).astype(float)
        each = (own <= steps[:, None]) & (steps[:, None] < own + length)
        hours = shared[:, 1:2] * daily_waves(grid, steps) if dates else shared[:, :0]
        return np.hstack([shared, hours, each])

    hours = columns(starts).shape[1] - len(own) - len(_EVENT_EDGES) + 1
    shapes = [
        np.r_[decay**2, decay ** np.arange(4), np.full(hours, 0.3), np.full(len(own), apart)]
        for decay, apart in product((0.01, 0.3, 0.8), (0.03, 0.5))
    ]
    return Block(EVENTS, "calendar", columns, np.unique(shapes, axis=0))
