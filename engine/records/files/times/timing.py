"""The time of every row of a table."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import Floats
from engine.records.clocks import month_starts, months_of, weekdays_of
from engine.records.files.cells.dates import ELAPSED, PIVOT, period_of
from engine.records.files.cells.numbers import Decimal, parse_numbers
from engine.records.files.cells.shapes import Cells, carried_down, joined
from engine.records.files.cells.sorts import Sort
from engine.records.files.layout.tables import Table
from engine.records.files.times.candidates import (
    Roles,
    are_split_years,
    intervals_in_day,
    is_short_date,
)
from engine.records.files.times.elapsed import elapsed_seconds, unwrapped
from engine.records.files.times.ordering import order_named, read_dates
from engine.records.files.times.scales import numeric_times
from engine.records.grid import Grid
from engine.records.options import ReadOptions
from engine.records.words import words_in
from engine.records.zones import DAY, HOUR
from engine.work import Work

DATED = Grid("second")
_YEAR_AND_PART = r"(\d{4})[-:/ ]?(\d\d?)"
_PART_AND_YEAR = r"(\d\d?)[-/.](\d{4})"
_YEAR_PARTS = ("half", "quarter", "month", "week")
_CLOCK_PARTS = ("hour", "minute", "second")


@dataclass(frozen=True)
class Timing:
    """Plain numbers or wall-clock seconds for each row, NaN where its time cannot be read."""

    starts: Floats
    grid: Grid = DATED  # says only whether there are dates, or else the unit and direction
    ends: Floats | None = None  # where the file names periods or ranges
    offsets: Floats | None = None  # seconds east of UTC, where the file gives them
    ranges: bool = False
    date_order: str = "auto"
    time_kind: str = "auto"
    notes: list[str] = field(default_factory=list)
    numbered: bool = False  # the day's hours are numbered, so that a reading is at an hour's end


def read_timing(table: Table, roles: Roles, options: ReadOptions, decimal: Decimal) -> Work[Timing]:
    timing = yield from _timing(table, roles, options, decimal)
    if not table.sheet.separator and timing.grid.dated:
        # Workbooks keep times as fractions of a day, which may come back a millisecond out.
        whole = np.round(timing.starts)
        if not (np.abs(timing.starts - whole) > 0.0015).any():
            ends = None if timing.ends is None else np.round(timing.ends)
            return replace(timing, starts=whole, ends=ends)
    return timing


def _timing(table: Table, roles: Roles, options: ReadOptions, decimal: Decimal) -> Work[Timing]:
    def numbers(role: str) -> Floats:
        return parse_numbers(_cells(table, roles, role), decimal)

    if not roles:
        note = "There is no time column, so each row is one step."
        return Timing(np.arange(len(table.lines), dtype=float), Grid(), notes=[note])
    lone = next(iter(roles))
    stated = (
        options.time_kind not in ("auto", "hh:mm", "mm:ss")
        and table.sorts[roles[lone]] == Sort.NUMBER
    )
    label = " ".join([table.names[roles[lone]], *table.remarks[roles[lone]][:1]])
    if lone == "number" or (stated and len(roles) == 1):
        starts, grid, kind = numeric_times(numbers(lone), label, options.time_kind)
        offsets = np.zeros(len(starts)) if kind == "epoch" else None
        if "clock" in roles and grid.dated:  # spreadsheet days, and the time of day beside them
            starts = starts + (yield from _clock(table, roles["clock"], None)).starts
        return Timing(starts, grid, None, offsets, time_kind=kind)
    if lone == "clock":
        column, kind = roles["clock"], "auto"
        if np.mean([bool(re.fullmatch(ELAPSED, cell)) for cell in table.samples[column]]) > 0.5:
            times, kind = elapsed_seconds(
                table.columns[column], label, table.lines, options.time_kind
            )
        else:
            times = unwrapped((yield from _clock(table, column, None)).starts, DAY)
        note = "The times have no dates, so they count seconds from 0:00."
        return Timing(times, Grid(number_unit="second"), time_kind=kind, notes=[note])

    if "date" in roles:
        timing = yield from _dates(table, roles, "date", options.date_order)
    else:
        timing = yield from _parts_of_years(table, roles, numbers)
    for part in {"day", "yearday"} & roles.keys():
        days = numbers(part)
        starts = timing.starts + (days - 1) * DAY
        inside = (days >= 1) & (starts < (np.inf if timing.ends is None else timing.ends))
        timing = replace(timing, starts=np.where(inside, starts, np.nan), ends=None)
    if "interval" in roles:
        timing = _with_intervals(timing, numbers("interval"))
    elif "hour" in roles:
        hours, minutes, seconds = (numbers(p) if p in roles else 0.0 for p in _CLOCK_PARTS)
        since = _seconds_in(np.asarray(hours)) + minutes * 60 + seconds
        timing = replace(timing, starts=timing.starts + since, ends=None)
    elif "clock" in roles:
        clock = yield from _clock(table, roles["clock"], roles.get("zone"))
        closes = clock.ends
        if "end clock" in roles:
            closes = (yield from _clock(table, roles["end clock"], None)).starts
        last = timing
        if "end" in roles and closes is not None:
            last = yield from _dates(table, roles, "end", timing.date_order)
        timing = replace(
            timing,
            starts=timing.starts + clock.starts,
            ends=None if closes is None else last.starts + closes,
            offsets=clock.offsets,
            ranges=closes is not None,
        )
    if "end" in roles and roles.keys().isdisjoint({"hour", "interval", "clock"}):
        last = yield from _dates(table, roles, "end", timing.date_order)
        timing = replace(timing, ends=last.starts if last.ends is None else last.ends, ranges=True)
    return _closed(timing) if timing.ranges else timing


def _cells(table: Table, roles: Roles, role: str) -> Cells:
    """A year or date may be written only once, beside the first of its months or hours."""
    cells = table.columns[roles[role]]
    finer = roles.keys() - {role, "end", "zone"}
    sample = table.samples[roles[role]]
    once = role in ("year", "date") and finer and sample.count("") > 0.3 * len(sample)
    return carried_down(cells) if once else cells


def _parts_of_years(table: Table, roles: Roles, numbers: Callable[[str], Floats]) -> Work[Timing]:
    label, sample = table.names[roles["year"]], table.samples[roles["year"]]
    if split := are_split_years(sample):
        years = parse_numbers(pc.utf8_slice_codeunits(_cells(table, roles, "year"), 0, 4), "point")
    else:
        years = numbers("year")
    years = np.where(years < 100, years + np.where(years <= PIVOT, 2000, 1900), years)
    parts = {"year": years} | {part: numbers(part) for part in _YEAR_PARTS if part in roles}
    whole = {part: np.nan_to_num(v).clip(0, 9999).astype(int) for part, v in parts.items()}
    if "period" in roles:
        text = pc.cast(pa.array(whole["year"]), pa.large_string())
        periods = joined(text, table.columns[roles["period"]])
        dates, _, _ = yield from read_dates(periods, table.lines, "dmy")
        timing = Timing(dates.starts, ends=dates.ends)
    else:
        starts, ends = period_of(whole)
        timing = Timing(starts, ends=ends)
    timing = _across_new_year(timing, "" if split else label)
    if split and not timing.notes:
        note = f"Years such as {sample[0]} were placed in the calendar year in which they start."
        return replace(timing, notes=[note])
    return timing


def _across_new_year(timing: Timing, label: str) -> Timing:
    """Water years and the like, in which January follows December under one number."""
    assert timing.ends is not None
    (rows,) = np.nonzero(~np.isnan(timing.starts))
    months = months_of(timing.starts[rows])
    steps = np.diff(months)
    (openings,) = np.nonzero(steps == 13)
    if not openings.size or (steps == -11).sum() < len(openings) or (steps == 1).mean() < 0.7:
        return timing
    later = months % 12 < months[openings[0] + 1] % 12
    by_end = bool({"water", "wy", "fiscal", "fy", "ending", "ended"} & set(words_in(label)))
    starts, ends = timing.starts.copy(), timing.ends.copy()
    starts[rows], ends[rows] = (
        month_starts(months + 12 * (later - by_end * 1) + n) for n in (0, 1)
    )
    named = "end" if by_end else "start"
    note = f"Each year runs past December, and was taken to be named after its {named}."
    return Timing(starts, ends=ends, notes=[note])


def _seconds_in(hours: Floats) -> Floats:
    """Half past one may be 13.5, 13.30, 1330 or 133000."""
    hundredths = np.round(hours % 1 * 100, 6)
    if 0 < np.nanmax(hundredths) < 60 and not np.isin(hundredths[hundredths > 0], (25, 50)).all():
        hours = hours // 1 * 100 + hundredths
    elif np.nanmax(hours) < 100:
        return np.round(hours * 60) * 60
    packed = hours * (100 if np.nanmax(hours) <= 2400 else 1)
    return packed // 10_000 * HOUR + packed // 100 % 100 * 60 + packed % 100


def _some(values: Floats) -> Floats | None:
    return None if np.isnan(values).all() else values


def _dates(table: Table, roles: Roles, role: str, order: str) -> Work[Timing]:
    cells = _cells(table, roles, role)
    if order == "auto":
        order = order_named(" ".join([table.names[roles[role]], *table.remarks[roles[role]]]))
    sample = [cell for cell in table.samples[roles[role]] if cell[:1].isdigit()]
    cells = _spelt_out(cells, sample)
    if "zone" in roles and "clock" not in roles and any(":" in cell for cell in sample):
        cells = joined(cells, table.columns[roles["zone"]])
    dates, order, guesses = yield from read_dates(cells, table.lines, order)
    ends, offsets, ranges = _some(dates.ends), _some(dates.offsets), bool(dates.ranges.any())
    return Timing(dates.starts, DATED, ends, offsets, ranges, order, notes=guesses)


def _spelt_out(cells: Cells, sample: list[str]) -> Cells:
    """2024013112 as 20240131T12. The column shows whether 2024-04 is a month, quarter or week."""
    if sample and sample[0].isdecimal() and len(sample[0]) > 8:
        return pc.binary_replace_slice(cells, 8, 8, "T")
    if sample and all(re.fullmatch(_PART_AND_YEAR, cell) for cell in sample[:50]):
        cells = pc.replace_substring_regex(cells, f"^{_PART_AND_YEAR}$", r"\2-\1")
        sample = [re.sub(_PART_AND_YEAR, r"\2-\1", cell) for cell in sample]
    if is_short_date(sample):
        return pc.replace_substring_regex(cells, r"^(\d\d)(\d\d)(\d\d)$", r"\1-\2-\3")
    pairs = [found for cell in sample if (found := re.fullmatch(_YEAR_AND_PART, cell))]
    if len(pairs) <= 0.7 * len(sample):
        return cells
    years, parts = {pair[1] for pair in pairs}, {int(pair[2]) for pair in pairs}
    quarters = parts == {1, 2, 3, 4} and len(years) > 1
    mark = "W" if sum(13 < part <= 53 for part in parts) > 3 else "Q" if quarters else "M"
    if mark == "M" and re.fullmatch(r"\d{4}[-/]\d+", pairs[0][0]):
        return cells
    return pc.replace_substring_regex(cells, f"^{_YEAR_AND_PART}$", rf"\1{mark}\2")


def _clock(table: Table, column: int, zone: int | None) -> Work[Timing]:
    zones = [] if zone is None else [table.columns[zone]]
    cells = joined("1970-01-01", table.columns[column], *zones)
    dates, _, _ = yield from read_dates(cells, table.lines, "dmy")
    return Timing(dates.starts, ends=_some(dates.ends), offsets=_some(dates.offsets))


def _with_intervals(timing: Timing, numbers: Floats) -> Timing:
    """The day's hours or half-hours, numbered from 1. A clock change adds some or drops some."""
    size = DAY / intervals_in_day(numbers)
    known = np.flatnonzero(~np.isnan(timing.starts + numbers))
    pairs, rows = np.unique(timing.starts[known] + numbers[known], return_inverse=True)
    days, firsts, which, counts = np.unique(
        pairs // DAY * DAY, return_index=True, return_inverse=True, return_counts=True
    )
    extra = counts * size - DAY
    changing = (np.abs(extra) == HOUR) & (weekdays_of(days) == 6)
    changing &= np.isin(months_of(days) % 12, (2, 3, 8, 9, 10))
    changing[[0, -1]] &= extra[[0, -1]] > 0  # a file may start or stop at any hour
    places = np.where(changing[which], np.arange(len(pairs)) - firsts[which], pairs % DAY - 1)
    shifts = np.cumsum(extra * changing) - extra * changing
    starts = np.full(len(numbers), np.nan)
    starts[known] = ((days + shifts)[which] + places * size)[rows]
    note = "Some days are an hour longer or shorter, so all times keep to the first day's clock."
    notes = timing.notes + [note] * bool(changing.any())
    return replace(timing, starts=starts, ends=starts + size, notes=notes, numbered=True)


def _closed(timing: Timing) -> Timing:
    """Ranges with exclusive ends: 1 to 31 January ends on 1 February, and 00:59 at 01:00."""
    if timing.ends is None:
        return timing
    starts, ends = timing.starts, timing.ends
    if (ends < starts).sum() > (ends > starts).sum():  # the end stands before the start
        starts, ends = ends, starts
        timing = replace(timing, starts=starts)
    ends = np.where((ends < starts - HOUR) & (starts - ends < DAY), ends + DAY, ends)
    known = ~np.isnan(starts + ends)
    firsts, lasts = np.unique(starts[known][:5000]), np.unique(ends[known][:5000])
    if not known.any() or (np.array_equal(firsts, lasts) and (firsts % DAY).any()):
        return replace(timing, ends=None, ranges=False)
    if np.array_equal(firsts, lasts):
        return replace(timing, ends=ends + DAY)
    extra = max((0.0, 1.0, 60.0, DAY), key=lambda more: np.isin(lasts + more, firsts).sum())
    if extra == DAY and (lasts % DAY).any():
        extra = 0.0
    return replace(timing, ends=ends + extra)
