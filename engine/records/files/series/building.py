"""One series of a table as a record, with an account of every row that is not in it."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.records.clocks import months_of
from engine.records.combining import assemble
from engine.records.errors import AmbiguousFileError, GridLengthError, ReadError
from engine.records.files.meanings.labels import unit_in
from engine.records.files.meanings.vocabulary import Description, kind_said, stamping, stated_length
from engine.records.files.series.accounts import rows_note
from engine.records.files.series.values import FileSeries, read_values
from engine.records.files.times.daylight import locate, zones_mentioned
from engine.records.files.times.strays import end_slips, far_notes, slips_in
from engine.records.files.times.timing import Timing
from engine.records.grid import Grid, counted, date_text
from engine.records.options import ReadOptions
from engine.records.periods import blocks_of, covering, sources_of
from engine.records.placing import stamps_for
from engine.records.record import Record
from engine.records.source import KIND_NAMES, Source, bound_text, merged_sides, usual_gap
from engine.records.steps import common_grid, natural_step
from engine.records.zones import DAY, YEAR, wall_clock
from engine.work import Progress, Work


@dataclass(frozen=True)
class Reading:
    record: Record
    lines: Ints  # those of the file that gave a value
    guessed: ReadOptions


@dataclass(frozen=True)
class _Stamped:
    """The values of a series, each with its time and its line in the file."""

    lines: Ints
    starts: Floats
    ends: Floats | None
    values: Floats
    sides: Ints

    def take(self, at: Bools | Ints | slice) -> _Stamped:
        ends = None if self.ends is None else self.ends[at]
        return _Stamped(self.lines[at], self.starts[at], ends, self.values[at], self.sides[at])


def read_one(series: FileSeries, options: ReadOptions) -> Work[Reading]:
    table, timing, at, notes = series.table, series.timing, series.rows, list(series.notes)
    forward = -1 if timing.grid.backwards else 1
    steps = np.diff(timing.starts[at]) * forward
    if (steps < 0).sum() > (steps > 0).sum():
        at = at[::-1]
    values, sides, codes = yield from read_values(series, at, options, notes)
    if (~np.isnan(values)).sum() < 2:
        raise ReadError(f"“{series.name}” has fewer than two values.")
    ends = None if timing.ends is None else timing.ends[at]
    rows, grid = _Stamped(table.lines[at], timing.starts[at], ends, values, sides), timing.grid
    stamped, periods = "auto", False
    if grid.dated:
        _mend_years(rows, options.stray_times, notes)
        names = " ".join(table.names[column] for column in series.roles.values())
        stamped, periods = stamping(names, series.said, rows.starts)
        rows, grid = _located(series, at, rows, options.zone, notes)
        yield Progress(0.5, "Reading the times")
    stamped = stamped if options.stamped == "auto" else options.stamped
    known, spacing = ~np.isnan(rows.values), usual_gap(np.sort(rows.starts[:2000]))
    if (slips := slips_in(forward * rows.starts) & known).any():
        notes.append(rows_note(rows.lines[slips], "whose time must be mistyped"))
    rows = rows if (known := known & ~slips).all() else rows.take(known)
    unit = "" if series.units is None else unit_in(table.columns[series.units].take(at))
    said = replace(series.said, unit=unit or series.said.unit, label=f"{series.said.label} {unit}")
    length = _length_said(rows, said, spacing, grid)
    rows = _as_sampled(rows, length, grid, notes)

    sources, used = [], []
    for block in blocks_of(forward * rows.starts, rows.ends):
        part = _once_each(rows.take(block), forward, options.duplicates, notes)
        sources += sources_of(part.starts, part.ends, part.values, part.sides, grid, stamped)
        used.append(part.lines)
        yield Progress(0.7, "Finding the rates")
    notes += _bounds_note(rows.sides) if rows.sides.any() else []
    sources = [_with_kind(source, timing, said, periods, options.kind) for source in sources]
    if len(sources) == 1 or length <= DAY:
        sources = [covering(source, length, spacing, grid, stamped == "end") for source in sources]
    grid = common_grid([natural_step(stamps_for(source, grid), grid) for source in sources], grid)
    yield Progress(0.8, "Placing the values")
    strays = far_notes(forward * rows.starts, rows.lines)
    try:
        record = assemble(sources, grid.with_step(options.base_step) if options.base_step else grid)
    except GridLengthError as error:
        raise ReadError(" ".join([*strays, str(error)])) from None
    notes += strays
    record = replace(
        record,
        name=series.name,
        unit=said.unit,
        notes=tuple(notes),
        untimed=not series.roles,
        nameless=series.nameless,
        keys=series.keys,
    )
    kinds = {KIND_NAMES[source.kind] for source in record.sources}
    settled: dict[str, Any] = {
        "zone": grid.zone,
        "stamped": stamped,
        "missing": " ".join(f"{code:g}" for code in codes),
        "kind": kinds.pop() if len(kinds) == 1 else "auto",
        "base_step": record.grid.step_text,
    }
    return Reading(record, np.concatenate(used), replace(series.guessed, **settled))


def _mend_years(rows: _Stamped, rule: str, notes: list[str]) -> None:
    for row, shift in end_slips(rows.starts, rows.lines, rule):
        if np.isnan(shift):
            rows.values[row] = np.nan
            notes.append(rows_note(rows.lines[[row]], "whose time must be mistyped"))
            continue
        for times in (rows.starts,) if rows.ends is None else (rows.starts, rows.ends):
            times[row] += shift
        mended = date_text(rows.starts[row], DAY)
        notes.append(f"The year on line {rows.lines[row]} is mistyped. It was read as {mended}.")


def _located(
    series: FileSeries, at: Ints, rows: _Stamped, zone: str, notes: list[str]
) -> tuple[_Stamped, Grid]:
    table, timing = series.table, series.timing
    label = " ".join(t for c in series.roles.values() for t in (table.names[c], *table.remarks[c]))
    stated = [line for line in table.preamble if re.search(r"time ?zone", line, re.IGNORECASE)]
    mentioned = zones_mentioned(label) or zones_mentioned(" ".join(stated))
    offsets = None if timing.offsets is None else timing.offsets[at]
    found = locate(rows.starts, rows.ends, offsets, zone, mentioned)
    notes += [found.note] if found.note else []
    return replace(rows, starts=found.starts, ends=found.ends), replace(
        timing.grid, zone=found.zone
    )


def _once_each(rows: _Stamped, forward: int, rule: str, notes: list[str]) -> _Stamped:
    """The rows in order of time, one for each time."""
    if (forward * np.diff(rows.starts) > 0).all():
        return rows
    rows = rows.take(np.lexsort((rows.lines, forward * rows.starts)))
    again = np.r_[False, np.diff(rows.starts) == 0]
    differs = again & np.r_[False, (np.diff(rows.values) != 0) | (np.diff(rows.sides) != 0)]
    if differs.any() and rule == "ask":
        pair = rows.take(np.array([-1, 0]) + int(differs.argmax()))
        one, two = map(bound_text, pair.values, pair.sides, strict=True)
        raise AmbiguousFileError(
            f"Lines {pair.lines[0]} and {pair.lines[1]} give different values for one time "
            f"({one} and {two}).",
            "duplicates",
            ("first", "last", "mean", "sum"),
        )
    if again.any():
        what = "and value of another" if rule == "ask" else f"of another, for their {rule}"
        notes.append(rows_note(rows.lines[again], f"with the time {what}"))
    if rule not in ("mean", "sum"):
        return rows.take(np.r_[~again[1:], True] if rule == "last" else ~again)
    groups = np.cumsum(~again) - 1
    values = np.bincount(groups, rows.values) / (np.bincount(groups) if rule == "mean" else 1)
    sides = merged_sides(rows.sides, rows.values, groups)
    sides = np.zeros(len(values), np.int64) if sides is None else sides
    return replace(rows.take(~again), values=values, sides=sides)


def _bounds_note(sides: Ints) -> list[str]:
    counts = (int((sides < 0).sum()), "below"), (int((sides > 0).sum()), "above")
    said = [f"{counted(count, 'value')} {side} a limit" for count, side in counts if count]
    return [f"Kept as bounds: {' and '.join(said)}."] if said else []


def _length_said(rows: _Stamped, said: Description, spacing: float, grid: Grid) -> float:
    """The seconds that each value is said to cover, where the stamps leave room for that."""
    # With no time of day there is no telling which hour a "highest hourly mean" covers.
    shortest = DAY * (not (wall_clock(rows.starts[:2000], grid.zone) % DAY).any())
    length = stated_length(said.label, shortest) or stated_length(said.title, shortest)
    named = spacing if rows.ends is None else float(rows.ends[0] - rows.starts[0])
    inside = (rows.ends is not None or length > 20 * DAY) and length < 0.8 * named
    return 0.0 if inside else length  # a quarter's "monthly average" is still the quarter's


def _as_sampled(rows: _Stamped, length: float, grid: Grid, notes: list[str]) -> _Stamped:
    """With a visit of some minutes as an instant, and a year's figure on each of its rows once."""
    if not grid.dated or len(rows.starts) < 2:
        return rows
    if rows.ends is not None and not length:
        brief = min(DAY / 4, usual_gap(np.sort(rows.starts[:2000])) / 50)
        if np.median(np.nan_to_num(rows.ends - rows.starts)) < brief:
            return replace(rows, ends=None)
    if months := round(12 * length / YEAR):
        periods = months_of(wall_clock(rows.starts, grid.zone)) // months
        again = np.r_[False, (np.diff(periods) == 0) & (np.diff(rows.starts) > 0)]
        if again.mean() >= 0.5 and not np.diff(rows.values)[again[1:]].any():
            notes.append(rows_note(rows.lines[again], "with their period's figure once more"))
            return rows.take(~again)
    return rows


def _with_kind(
    source: Source, timing: Timing, said: Description, periods: bool, kind: str
) -> Source:
    """`periods` says that the file's words make each stamp stand for a period."""
    stamps = stamps_for(source, timing.grid)
    if timing.numbered:
        source = replace(source, stamps=replace(stamps, moments=stamps.ends))
    if kind != "auto":
        return replace(source, kind=next(k for k, name in KIND_NAMES.items() if name == kind))
    gap = abs(float(stamps.ends[0] - stamps.starts[0])) if timing.grid.dated else np.nan
    guess, reason = kind_said(said, periods or stamps.periods, timing.numbered, gap)
    # Totals of days or weeks do not go on rising for long, though those of years may.
    if guess == "sum" and gap <= 7 * DAY:
        rises = np.diff(source.values)
        if (rises > 0).sum() >= 30 and not (rises < 0).any():
            guess, reason = "point", "The values never fall, as on a meter's dial."
    return replace(source, kind=guess, reason=reason)
