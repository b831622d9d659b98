"""From stamped values to sources: one for each rate, with the period that each could cover."""

import itertools
from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.records.clocks import month_starts, months_of, ticks_of, weekdays_of
from engine.records.grid import Grid
from engine.records.placing import stamps_for
from engine.records.rates import Indexer, similar, split_by_rate
from engine.records.source import Source, Stamps, take_sides, usual_gap
from engine.records.steps import on_business_days
from engine.records.zones import DAY, HOUR, YEAR, instants_of, wall_clock

_MOST_BLOCKS = 12


def blocks_of(ticks: Floats, ends: Floats | None) -> list[Indexer]:
    """Rows that may share times without conflict, because they come at different rates."""
    if ends is not None:
        lengths = np.nan_to_num(np.abs(ends - ticks))
        if lengths.max() < 1.2 * lengths.min():
            return [slice(None)]
        groups = similar(lengths)
        if groups.max() > 5 or np.bincount(groups).min() < 2:  # bills and visits, not rates
            overlapping = len(np.unique(ticks)) < len(ticks)
            groups = groups if overlapping else np.zeros_like(groups)
    else:
        edges = np.r_[0, np.flatnonzero(np.diff(ticks) < 0) + 1, len(ticks)]
        if not 2 < len(edges) <= _MOST_BLOCKS or np.diff(edges).min() < 3:
            return [slice(None)]
        gaps = [usual_gap(ticks[start:end]) for start, end in itertools.pairwise(edges)]
        groups = np.repeat(similar(np.array(gaps)), np.diff(edges))
    return [np.flatnonzero(groups == group) for group in np.unique(groups)[::-1]]


def sources_of(
    starts: Floats,
    ends: Floats | None,
    values: Floats,
    censored: Ints | None,
    grid: Grid,
    stamped: str,
) -> list[Source]:
    """Readings, not yet on a grid, from one block whose times increase and do not repeat."""
    if ends is not None and not np.isnan(ends).any() and not _spaced_months(starts, ends, grid):
        lengths = np.abs(ends - starts)
        alike = lengths.max() < 1.2 * lengths.min()
        parts = [
            (Stamps(starts[rows], starts[rows], ends[rows], periods=True), rows)
            for rows in (split_by_rate(starts, leading=True) if alike else [slice(None)])
        ]
    else:
        ticks = -starts if grid.backwards else starts
        if grid.dated and on_business_days(wall_clock(starts, grid.zone)):
            ticks = ticks_of(starts, "business day", grid.zone)
        leading = stamped == "start" or (stamped == "auto" and not _by_last_month(starts, grid))
        parts = [
            (_stamps(starts[rows], grid, stamped), rows)
            for rows in split_by_rate(ticks, leading=leading)
        ]
    return [Source.from_stamps(at, values[rows], take_sides(censored, rows)) for at, rows in parts]


def covering(source: Source, length: float, spacing: float, grid: Grid, closing: bool) -> Source:
    """Totals or means over the `length` that they are said to cover, where their gaps allow.

    `spacing` is that of the table's rows. Figures on one row in each year cover the year unsaid.
    """
    stamps = stamps_for(source, grid)
    if not (grid.dated and source.kind in ("sum", "mean") and len(stamps.moments) > 1):
        return source
    gap = usual_gap(stamps.starts)
    if not length and spacing < 0.6 * gap and round(12 * gap / YEAR) == 12:
        length = YEAR
    if not 0 < length < 1.1 * gap:
        return source
    walls, months = wall_clock(stamps.moments, grid.zone), round(12 * length / YEAR)
    inside = np.median(np.minimum(stamps.moments - stamps.starts, stamps.ends - stamps.moments))
    if length == DAY > spacing and not ((walls + spacing) % DAY).any():  # on the day's last row
        edges = walls + spacing - DAY, walls + spacing
    elif (not stamps.periods or inside > 5 * DAY) and length < 0.9 * gap and not months:
        starts = walls - length * (closing and (length != DAY or bool((walls % DAY).any())))
        edges = starts, starts + length
    elif stamps.periods and months:
        own = round(12 * float(np.median(stamps.ends - stamps.starts)) / YEAR)
        first, row = months_of(walls), max(1, min(own, round(12 * spacing / YEAR)))
        last_rows = row < months and not ((first + row) % months).any()
        if own == months and not last_rows:
            return source
        first = first - (months - row) * last_rows
        edges = month_starts(first), month_starts(first + months)
    else:
        return source
    starts, ends = (instants_of(edge, grid.zone) for edge in edges)
    return replace(source, stamps=Stamps(stamps.moments, starts, ends, periods=True))


def _spaced_months(starts: Floats, ends: Floats, grid: Grid) -> bool:
    """Whether month labels come a quarter or more apart, and so name longer periods."""
    if not grid.dated or not 27 * DAY < ends[0] - starts[0] < 32 * DAY or len(starts) < 3:
        return False
    gaps = np.diff(months_of(starts + 2 * DAY))
    return any(
        ((gaps[1:] == size) & (gaps[:-1] == size)).sum() >= min(3, len(gaps) - 1)
        for size in (3, 6, 12)
    )


def _by_last_month(moments: Floats, grid: Grid) -> bool:
    """Whether the slow stamps are at month ends, or in the last months of quarters."""
    if not grid.dated or not (slow := np.flatnonzero(np.diff(moments) > 27 * DAY)).size:
        return False
    walls = wall_clock(moments[slow], grid.zone)
    quarterly = np.diff(moments)[slow] > 85 * DAY
    closing = quarterly.any() and (months_of(walls[quarterly]) % 3 == 2).mean() > 0.8
    return bool(closing or (months_of(walls + 4 * DAY) > months_of(walls)).mean() > 0.8)


def _stamps(moments: Floats, grid: Grid, stamped: str) -> Stamps:
    if grid.backwards:
        forward = _stamps(-moments, replace(grid, backwards=False), stamped)
        return Stamps(moments, -forward.starts, -forward.ends)
    if len(moments) < 2:
        return Stamps(moments, moments, moments + (DAY if grid.dated else 1.0))
    gap = usual_gap(moments)
    if not grid.dated or gap < DAY - HOUR:
        return Stamps(moments, *_around(moments, gap, stamped == "end"))
    walls = wall_clock(moments, grid.zone)
    if months := _months(walls, gap, stamped):
        starts, ends = (instants_of(month_starts(edge), grid.zone) for edge in months)
        return Stamps(moments, starts, ends, periods=not _are_visits(walls))
    gap = usual_gap(walls)
    dates_only = not (walls % DAY).any()
    # Weeks are dated by their last day if that is a Friday, Saturday or Sunday.
    weekend = gap == 7 * DAY and bool(weekdays_of(walls[:1])[0] >= 4)
    closing = stamped == "end" or (stamped == "auto" and weekend)
    inclusive = closing and dates_only and gap > DAY
    starts, ends = _around(walls + DAY * inclusive, gap, closing)
    return Stamps(moments, instants_of(starts, grid.zone), instants_of(ends, grid.zone))


def _are_visits(walls: Floats) -> bool:
    """Whether monthly stamps wander, as no label of a month does but its first or last weekday."""
    months = months_of(walls)
    days, left = (walls - month_starts(months)) / DAY, (month_starts(months + 1) - walls) / DAY
    low, high = np.quantile(days, [0.1, 0.9])
    return bool(high - low > 1.5 and high > 4 and np.quantile(left, 0.9) > 5)


def _around(moments: Floats, gap: float, closing: bool) -> tuple[Floats, Floats]:
    """Periods of the usual length; for uneven visits, from one visit to the next."""
    gaps, lengths = np.diff(moments[:2000]) / gap, np.full(len(moments), gap)
    if (np.abs(gaps - np.round(gaps)) > 0.05).mean() > 0.2:
        between = np.diff(moments)
        between = np.where(between > 1.75 * gap, gap, between)
        lengths = np.r_[gap, between] if closing else np.r_[between, gap]
    return (moments - lengths, moments) if closing else (moments, moments + lengths)


def _months(walls: Floats, gap: float, stamped: str) -> tuple[Ints, Ints] | None:
    """The first month of each stamp's period and the month after it, if stamps keep to months."""
    if gap < 27 * DAY:
        return None
    months = months_of(walls)
    days, left = (walls - month_starts(months)) // DAY, (month_starts(months + 1) - walls) / DAY
    at_end = (left <= 5).mean() >= 0.9
    fixed = (np.abs(days - np.median(days)) <= (4 if np.median(days) < 3 else 2)).mean() >= 0.9
    if not (at_end or fixed) or (np.diff(months) < 1).any():
        return None
    size = min(int(usual_gap(months)), 12)
    place = int(np.median(months % size))
    if stamped == "end" and not days.any() and (size == 1 or place != size - 1):
        first = months - size
    elif stamped == "start" and not at_end:
        first = months
    elif at_end or place == size - 1:
        first = months - size + 1
    else:  # the middle of a calendar quarter or year stands for it; April starts a year of its own
        first = months - place * (size == 3 or (size == 12 and place in (5, 6)))
    return first, first + size
