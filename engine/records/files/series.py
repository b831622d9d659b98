"""One series of a table as a record, with an account of every row that is not in it."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.records.combining import assemble
from engine.records.errors import AmbiguousFileError, GridLengthError, ReadError
from engine.records.files.candidates import Roles
from engine.records.files.cells import Sort, sort_of
from engine.records.files.daylight import locate, zones_mentioned
from engine.records.files.labels import unit_of
from engine.records.files.numbers import Decimal, parse_numbers, sentinels_in
from engine.records.files.shapes import batches
from engine.records.files.tables import Table
from engine.records.files.timing import Timing
from engine.records.files.words import words_in
from engine.records.grid import counted
from engine.records.kinds import kind_from_label
from engine.records.options import ReadOptions
from engine.records.periods import blocks_of, sources_of
from engine.records.placing import stamps_for
from engine.records.record import Record
from engine.records.source import KIND_NAMES, Source
from engine.records.steps import common_grid, natural_step
from engine.work import Progress, Work

_DECLARED = re.compile(
    r"(?:missing|no ?data|fill.?value|fehlwert)\D{0,40}?(-\d+\.?\d*|9{3,}\.?\d*)|"
    r"(-\d+\.?\d*)\W{1,3}(?:=|is|means|denotes|indicates)?\W*(?:a )?missing",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Series:
    """Where a series lies in a table whose times have been read."""

    name: str
    title: str  # what is said of the whole table, and of this series by its keys
    table: Table
    roles: Roles
    timing: Timing
    column: int
    rows: Ints
    decimal: Decimal
    notes: tuple[str, ...]
    nameless: bool = False

    @property
    def numeric_time(self) -> bool:
        return [self.table.sorts[column] for column in self.roles.values()] == [Sort.NUMBER]

    @property
    def guessed(self) -> ReadOptions:
        """What was settled in finding this series, as the options that would say the same."""
        table, timing = self.table, self.timing
        settled: dict[str, Any] = {
            "sheet": table.sheet.name,
            "separator": table.sheet.separator or "auto",
            "header_line": table.header_line,
            "time_column": "+".join(map(table.name, self.roles.values())) or "none",
            "time_kind": timing.time_kind,
            "date_order": timing.date_order,
            "decimal": self.decimal,
        }
        return ReadOptions(**settled)

    def has_values(self) -> bool:
        count = 0
        for rows in self.rows[:200], self.rows[200:]:
            for cells in batches(self.table.columns[self.column].take(rows)):
                count += np.isfinite(parse_numbers(cells, self.decimal)).sum()
                if count >= 2:
                    return True
        return False


@dataclass(frozen=True)
class Reading:
    record: Record
    lines: Ints  # those of the file that gave a value
    guessed: ReadOptions


def read_one(series: Series, options: ReadOptions) -> Work[Reading]:
    table, timing, rows, notes = series.table, series.timing, series.rows, list(series.notes)
    steps = np.diff(timing.starts[rows]) * (-1 if timing.grid.backwards else 1)
    if (steps < 0).sum() > (steps > 0).sum():
        rows = rows[::-1]
    values, codes = yield from _values(series, rows, options, notes)
    starts, ends = timing.starts[rows], None if timing.ends is None else timing.ends[rows]
    grid = timing.grid
    time_label = " ".join(
        t for c in series.roles.values() for t in (table.names[c], *table.remarks[c])
    )
    if grid.dated:
        stated = [line for line in table.preamble if re.search(r"time ?zone", line, re.IGNORECASE)]
        mentioned = zones_mentioned(time_label) or zones_mentioned(" ".join(stated))
        offsets = None if timing.offsets is None else timing.offsets[rows]
        located = locate(starts, ends, offsets, options.zone, mentioned)
        starts, ends, grid = located.starts, located.ends, replace(grid, zone=located.zone)
        notes += [located.note] if located.note else []
        yield Progress(0.5, "Reading the times")
    if (known := ~np.isnan(values)).sum() < 2:
        raise ReadError(f"“{series.name}” has fewer than two values.")
    if (slips := _slips(-starts if grid.backwards else starts) & known).any():
        notes.append(rows_note(table.lines[rows[slips]], "whose time must be mistyped"))
        known &= ~slips
    if not known.all():
        rows, starts, values = rows[known], starts[known], values[known]
        ends = None if ends is None else ends[known]

    remarks = table.remarks[series.column]
    # Loggers write a period's mean or total when it is over.
    words = {word for column in series.roles.values() for word in words_in(table.names[column])}
    closing = {"ending", "ended", "end"} & words or {"Avg", "Tot"} & {*remarks}
    stamped = "end" if options.stamped == "auto" and closing else options.stamped
    ticks, sources, used = -starts if grid.backwards else starts, [], []
    for block in blocks_of(ticks, ends):
        at = np.arange(len(ticks))[block]
        at, seen = _once_each(at, ticks, values, table.lines[rows], options.duplicates, notes)
        sources += sources_of(
            starts[at], None if ends is None else ends[at], seen, None, grid, stamped
        )
        used.append(table.lines[rows[at]])
        yield Progress(0.7, "Finding the rates")
    grid = common_grid([natural_step(stamps_for(source, grid), grid) for source in sources], grid)
    unit = unit_of(table, series.column, series.name, series.decimal, int(rows[0]))
    label = " ".join([series.name, unit, *remarks])
    sources = [_with_kind(source, label, series.title, options) for source in sources]
    yield Progress(0.8, "Placing the values")
    strays = _strays(ticks, table.lines[rows])
    try:
        record = assemble(sources, grid.with_step(options.base_step) if options.base_step else grid)
    except GridLengthError as error:
        raise ReadError(" ".join([*strays, str(error)])) from None
    notes += strays
    record = replace(
        record,
        name=series.name,
        unit=unit,
        notes=tuple(notes),
        untimed=not series.roles,
        nameless=series.nameless,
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


def rows_note(lines: Ints, what: str, example: str = "") -> str:
    """ "Left out: 3 rows with no value (the first on line 12)."."""
    where = f"{'the first on ' if len(lines) > 1 else ''}line {lines.min()}"
    shown = f": “{example[:40]}”" if example else ""
    return f"Left out: {counted(len(lines), 'row')} {what} ({where}{shown})."


def _values(
    series: Series, rows: Ints, options: ReadOptions, notes: list[str]
) -> Work[tuple[Floats, list[float]]]:
    """The values, with NaN for none, and the codes for no value that occur."""
    table, parts = series.table, []
    cells = table.columns[series.column].take(rows)
    for batch in batches(cells):
        parts.append(parse_numbers(batch, series.decimal))
        yield Progress(0.4 * len(parts) * len(batch) / len(cells), "Reading the values")
    values, lines = np.concatenate(parts), table.lines[rows]
    if (gaps := np.flatnonzero(np.isnan(values))).size:
        texts = cells.take(gaps).dictionary_encode()
        marks = texts.dictionary.slice(0, 10_000).to_pylist()
        odd: Bools = np.array([*(bool(sort_of(mark)) for mark in marks), True])[
            np.minimum(texts.indices.to_numpy(), len(marks))
        ]
        if not odd.all():
            notes.append(rows_note(lines[gaps[~odd]], "with no value"))
        if odd.any():
            first = int(gaps[odd][lines[gaps[odd]].argmin()])
            notes.append(
                rows_note(lines[gaps[odd]], "whose value is no number", cells[first].as_py())
            )
    codes = []
    for code in _codes(values, table, options.missing):
        if (coded := values == code).any():
            notes.append(rows_note(lines[coded], f"with {code:g}, taken to mean no value"))
            values[coded] = np.nan
            codes.append(code)
    return values, codes


def _codes(values: Floats, table: Table, missing: str) -> list[float]:
    if missing.strip().lower() == "none":
        return []
    try:
        stated = [float(word) for word in missing.replace(";", " ").split()]
    except ValueError:
        raise ReadError(
            f"--missing takes numbers, such as -999, or none; not “{missing}”."
        ) from None
    declared = [
        float(m[1] or m[2]) for line in table.preamble if (m := _DECLARED.search(line[:500]))
    ]
    return [
        *stated,
        *declared,
        *sentinels_in(np.where(np.isin(values, stated + declared), np.nan, values)),
    ]


def _once_each(
    at: Ints, ticks: Floats, values: Floats, lines: Ints, rule: str, notes: list[str]
) -> tuple[Ints, Floats]:
    """The rows in order of time, one for each time, and their values."""
    if (np.diff(ticks[at]) > 0).all():
        return at, values[at]
    at = at[np.lexsort((lines[at], ticks[at]))]
    again = np.r_[False, np.diff(ticks[at]) == 0]
    (firsts,), seen = np.nonzero(~again), values[at]
    differs = again & np.r_[False, np.diff(seen) != 0]
    if differs.any() and rule == "ask":
        row = int(differs.argmax())
        raise AmbiguousFileError(
            f"Lines {lines[at[row - 1]]} and {lines[at[row]]} give different values for one time "
            f"({seen[row - 1]:.10g} and {seen[row]:.10g}).",
            "duplicates",
            ("first", "last", "mean", "sum"),
        )
    counts = np.diff(firsts, append=len(at))
    if rule in ("mean", "sum"):
        merged = np.add.reduceat(seen, firsts) / (counts if rule == "mean" else 1)
    else:
        merged = seen[firsts + (counts - 1) * (rule == "last")]
    if again.any():
        what = (
            "with the time and value of another"
            if rule == "ask"
            else f"with the time of another, for their {rule}"
        )
        notes.append(rows_note(lines[at[again]], what))
    return at[firsts], merged


def _with_kind(source: Source, label: str, title: str, options: ReadOptions) -> Source:
    if options.kind != "auto":
        return replace(
            source, kind=next(k for k, name in KIND_NAMES.items() if name == options.kind)
        )
    kind, reason = kind_from_label(label, title, bool(source.stamps and source.stamps.periods))
    return replace(source, kind=kind, reason=reason)


def _far(ticks: Floats) -> tuple[Bools, Bools]:
    """The few times that are far before, and far after, all the rest."""
    if len(ticks) < 10:
        return np.zeros(len(ticks), bool), np.zeros(len(ticks), bool)
    ends = np.partition(ticks, (3, len(ticks) - 4))
    low, high = ends[3], ends[-4]
    reach = max(high - low, 50 * (high - low) / len(ticks))
    return ticks < low - reach, ticks > high + reach


def _slips(ticks: Floats) -> Bools:
    """Far times that also break the order of a file that is otherwise in order."""
    early, late = _far(ticks)
    if not (early.any() or late.any()):
        return early
    slips = early & (np.cumsum(~early) > 0) | late & (np.cumsum(~late[::-1])[::-1] > 0)
    return slips & bool(np.mean(np.diff(ticks[~slips]) >= 0) > 0.95)


def _strays(ticks: Floats, lines: Ints) -> list[str]:
    far = lines[np.logical_or(*_far(ticks))]
    warning = "Line {} has a time far from all the others. Is it mistyped?"
    return [warning.format(far.min())] if far.size else []
