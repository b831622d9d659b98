"""The time of every row of a table."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import Floats
from engine.records.files.cells import Sort
from engine.records.files.dates import period_of
from engine.records.files.numbers import Decimal, parse_numbers
from engine.records.files.ordering import read_dates
from engine.records.files.roles import Roles
from engine.records.files.scales import numeric_times
from engine.records.files.shapes import Cells
from engine.records.files.tables import Table
from engine.records.grid import Grid
from engine.records.options import ReadOptions
from engine.records.zones import DAY, HOUR
from engine.work import Work

DATED = Grid("second")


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


def read_timing(table: Table, roles: Roles, options: ReadOptions, decimal: Decimal) -> Work[Timing]:
    def numbers(role: str) -> Floats:
        return parse_numbers(table.columns[roles[role]], decimal)

    if not roles:
        note = "There is no time column, so each row is one step."
        return Timing(np.arange(len(table.lines), dtype=float), Grid(), notes=[note])
    lone = next(iter(roles))
    stated = options.time_kind != "auto" and table.sorts[roles[lone]] == Sort.NUMBER
    if lone == "number" or (stated and len(roles) == 1):
        label = " ".join([table.names[roles[lone]], *table.remarks[roles[lone]][:1]])
        starts, grid, kind = numeric_times(numbers(lone), label, options.time_kind)
        offsets = np.zeros(len(starts)) if kind == "epoch" else None
        return Timing(starts, grid, None, offsets, time_kind=kind)
    if lone == "clock":
        times = (yield from _clock(table, roles["clock"], None)).starts
        known = ~np.isnan(times)
        times[known] = np.unwrap(times[known], period=DAY)
        note = "There are times of day but no dates, so time is in seconds from the first midnight."
        return Timing(times, Grid(number_unit="second"), notes=[note])

    if "date" in roles:
        timing = yield from _dates(table, roles, "date", options.date_order)
    else:
        years = _filled_down(numbers("year")) if len(roles) > 1 else numbers("year")
        years = np.where(years < 100, years + np.where(years <= 45, 2000, 1900), years)
        if "period" in roles:
            text = pc.cast(
                pa.array(np.nan_to_num(years).clip(0, 9999).astype(int)), pa.large_string()
            )
            joined = _joined(text, table.columns[roles["period"]])
            dates, _, _ = yield from read_dates(joined, table.lines, "dmy")
            timing = Timing(dates.starts, ends=dates.ends)
        else:
            named = {p: numbers(p) for p in ("half", "quarter", "month", "week") if p in roles}
            parts = {"year": years, **named}
            starts, ends = period_of(
                {p: np.nan_to_num(v).clip(0, 9999).astype(int) for p, v in parts.items()}
            )
            timing = Timing(starts, ends=ends)
    for part in {"day", "yearday"} & roles.keys():
        days = numbers(part)
        starts = timing.starts + (days - 1) * DAY
        inside = (days >= 1) & (starts < (np.inf if timing.ends is None else timing.ends))
        timing = replace(timing, starts=np.where(inside, starts, np.nan), ends=None)
    if "hour" in roles:
        timing = _with_hours(
            timing, {p: numbers(p) for p in ("hour", "minute", "second") if p in roles}
        )
    elif "clock" in roles:
        clock = yield from _clock(table, roles["clock"], roles.get("zone"))
        ends = clock.ends
        if "end clock" in roles:
            ends = (yield from _clock(table, roles["end clock"], None)).starts
        timing = replace(
            timing,
            starts=timing.starts + clock.starts,
            ends=None if ends is None else timing.starts + ends,
            offsets=clock.offsets,
            ranges=ends is not None,
        )
    if "end" in roles and roles.keys().isdisjoint({"hour", "clock"}):
        last = yield from _dates(table, roles, "end", timing.date_order)
        timing = replace(timing, ends=last.starts if last.ends is None else last.ends, ranges=True)
    return _closed(timing) if timing.ranges else timing


def _joined(*columns: Cells) -> Cells:
    large = [pa.scalar(c, pa.large_string()) if isinstance(c, str) else c for c in (*columns, " ")]
    return pc.ascii_rtrim_whitespace(pc.binary_join_element_wise(*large))


def _some(values: Floats) -> Floats | None:
    return None if np.isnan(values).all() else values


def _dates(table: Table, roles: Roles, role: str, order: str) -> Work[Timing]:
    cells, notes = table.columns[roles[role]], []
    sample = [cell for cell in table.samples[roles[role]] if cell[:1].isdigit()]
    split_years = [re.fullmatch(r"\d\d(\d\d)[-/–](\d\d)", cell) for cell in sample]
    if len(set(sample)) > 1 and all(y and (int(y[1]) + 1) % 100 == int(y[2]) for y in split_years):
        cells = pc.utf8_slice_codeunits(cells, 0, 4)
        notes.append(
            f"Years such as {sample[0]} were placed in the calendar year in which they start."
        )
    elif sample and sample[0].isdecimal() and len(sample[0]) >= 6:
        cells = _unpacked(cells, len(sample[0]))
    if "zone" in roles and "clock" not in roles and any(":" in cell for cell in sample):
        cells = _joined(cells, table.columns[roles["zone"]])
    dates, order, guesses = yield from read_dates(cells, table.lines, order)
    ends, offsets, ranges = _some(dates.ends), _some(dates.offsets), bool(dates.ranges.any())
    return Timing(dates.starts, DATED, ends, offsets, ranges, order, notes=notes + guesses)


def _unpacked(cells: Cells, digits: int) -> Cells:
    """202401 as 2024M01 and 2024013112 as 20240131T12."""
    if digits == 8:
        return cells
    at, mark = (4, "M") if digits == 6 else (8, "T")
    return pc.binary_replace_slice(cells, at, at, mark)


def _clock(table: Table, column: int, zone: int | None) -> Work[Timing]:
    zones = [] if zone is None else [table.columns[zone]]
    cells = _joined("1970-01-01", table.columns[column], *zones)
    dates, _, _ = yield from read_dates(cells, table.lines, "dmy")
    return Timing(dates.starts, ends=_some(dates.ends), offsets=_some(dates.offsets))


def _with_hours(timing: Timing, parts: dict[str, Floats]) -> Timing:
    hours = parts["hour"]
    if np.nanmax(hours) >= 100:  # 1330 is half past one
        seconds = hours // 100 * HOUR + hours % 100 * 60
    elif len(parts) == 1 and np.nanmin(hours) >= 1 and np.nanmax(hours) >= 24:
        ends = timing.starts + hours * HOUR  # the day's hours, numbered from 1
        return replace(timing, starts=ends - HOUR, ends=ends)
    else:
        seconds = hours * HOUR + parts.get("minute", 0) * 60 + parts.get("second", 0)
    return replace(timing, starts=timing.starts + seconds, ends=None)


def _filled_down(values: Floats) -> Floats:
    return values[np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))]


def _closed(timing: Timing) -> Timing:
    """Ranges with exclusive ends: 1 to 31 January ends on 1 February, and 00:59 at 01:00."""
    assert timing.ends is not None
    starts, ends = timing.starts, timing.ends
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
