"""Where a series lies in a table, and its values there: numbers, bounds and gaps."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.records.errors import ReadError
from engine.records.files.cells.codes import sentinels_in
from engine.records.files.cells.numbers import Decimal, parse_bounded, parse_numbers
from engine.records.files.cells.shapes import batches, carried_down, is_filled, meanings_of
from engine.records.files.cells.sorts import Sort, sort_of
from engine.records.files.layout.tables import Table
from engine.records.files.meanings.bounds import Marks, coded_bounds, with_bounds
from engine.records.files.meanings.labels import unit_in
from engine.records.files.meanings.vocabulary import Description
from engine.records.files.series.accounts import rows_note
from engine.records.files.times.candidates import Roles
from engine.records.files.times.timing import Timing
from engine.records.grid import counted
from engine.records.options import ReadOptions
from engine.records.units import in_grams
from engine.work import Progress, Work

_DECLARED = re.compile(
    r"(?:missing|no ?data|fill.?value|fehlwert)\D{0,40}?(-\d+\.?\d*|9{3,}\.?\d*)|"
    r"(-\d+\.?\d*)\W{1,3}(?:=|is|means|denotes|indicates)?\W*(?:a )?missing",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class FileSeries:
    """Where a series lies in a table whose times have been read."""

    name: str
    said: Description
    table: Table
    roles: Roles
    timing: Timing
    column: int
    rows: Ints
    decimal: Decimal
    notes: tuple[str, ...]
    nameless: bool
    keys: dict[str, str]
    marks: Marks
    units: int | None  # the column that gives each row's unit

    @property
    def numeric_time(self) -> bool:
        sorts = [self.table.sorts[column] for column in self.roles.values()]
        return sorts == [Sort.NUMBER] or self.timing.time_kind in ("hh:mm", "mm:ss")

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
        count = 0 if self.marks.sides is None else np.count_nonzero(self.marks.sides[self.rows])
        count *= self.marks.limit is not None
        for rows in self.rows[:200], self.rows[200:]:
            for cells in batches(self.table.columns[self.column].take(rows)):
                count += np.isfinite(parse_numbers(cells, self.decimal)).sum()
                if count >= 2:
                    return True
        return False


def read_values(
    series: FileSeries, rows: Ints, options: ReadOptions, notes: list[str]
) -> Work[tuple[Floats, Ints, list[float]]]:
    """The values, with NaN for none; the sides of bounds; and the codes for no value that occur."""
    table, parts = series.table, []
    cells = table.columns[series.column].take(rows)
    for batch in batches(cells):
        parts.append(parse_bounded(batch, series.decimal))
        yield Progress(0.4 * len(parts) * len(batch) / len(cells), "Reading the values")
    values, sides = (np.concatenate(each) for each in zip(*parts, strict=True))
    coded_bounds(series.said, values, sides)
    lines, coded, codes = table.lines[rows], np.zeros(len(rows), bool), []
    for code in _codes(values[sides == 0] if sides.any() else values, table, options.missing):
        if (found := (values == code) & (sides == 0)).any():
            notes.append(rows_note(lines[found], f"with {code:g}, taken to mean no value"))
            values[found], coded = np.nan, coded | found
            codes.append(code)
    factors = _factors(series, rows, notes)
    values *= factors
    notes += with_bounds(
        table, series.column, rows, series.marks, values, sides, series.decimal, factors
    )
    if (gaps := np.flatnonzero(np.isnan(values) & ~coded)).size:
        odd = meanings_of(cells.take(gaps), sort_of, Sort.TEXT) > Sort.BLANK
        if not odd.all():
            notes.append(rows_note(lines[gaps[~odd]], "with no value"))
        if odd.any():
            first = int(gaps[odd][lines[gaps[odd]].argmin()])
            notes.append(
                rows_note(lines[gaps[odd]], "whose value is no number", cells[first].as_py())
            )
    return values, sides, codes


def _factors(series: FileSeries, rows: Ints, notes: list[str]) -> Floats | float:
    """What turns each row's unit into the first one's. A row with none has the one before it."""
    if series.units is None:
        return 1.0
    cells = carried_down(series.table.columns[series.units].take(rows))
    unit = unit_in(cells)
    powers = meanings_of(cells, lambda text: in_grams(text)[1]) - in_grams(unit)[1]
    if not (powers := powers * is_filled(cells)).any():
        return 1.0
    count, other = np.count_nonzero(powers), unit_in(cells.filter(powers != 0))
    notes.append(f"Converted to {unit}: {counted(int(count), 'row')} in units such as {other}.")
    return np.asarray(10.0**powers, float)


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
