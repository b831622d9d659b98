"""An account of the lines that give no value, and a refusal where too many give no time."""

import re

import numpy as np
import pyarrow.compute as pc

from engine.arrays import Ints
from engine.records.errors import ReadError
from engine.records.files.cells.dates import PACKED
from engine.records.files.cells.shapes import Cells, is_filled
from engine.records.files.cells.sorts import Sort, sort_of
from engine.records.files.layout.sheets import Sheet
from engine.records.files.layout.tables import Table
from engine.records.files.times.candidates import Roles
from engine.records.files.times.timing import Timing
from engine.records.grid import counted
from engine.records.options import ReadOptions
from engine.records.words import month_named, names_time, words_in

_UNREADABLE_SHARE = 0.1


def rows_note(lines: Ints, what: str, example: str = "") -> str:
    """ "Left out: 3 rows with no value (the first on line 12)."."""
    where = f"{'the first on ' if len(lines) > 1 else ''}line {lines.min()}"
    shown = f": “{example[:40]}”" if example else ""
    return f"Left out: {counted(len(lines), 'row')} {what} ({where}{shown})."


def _filled(columns: list[Cells], rows: Ints) -> Ints:
    """Those of the rows that are not empty."""
    return rows[np.any([is_filled(column.take(rows)) for column in columns], axis=0)]


def outside(table: Table) -> list[str]:
    sheet = table.sheet
    above = int(np.searchsorted(sheet.lines, table.lines[0])) - bool(table.header_line)
    (others,) = np.nonzero(~np.isin(sheet.lines, table.lines, kind="table"))
    lines = sheet.lines[_filled(sheet.columns, others)]
    below = int((lines > table.lines[-1]).sum())
    among = 0 if table.unrolled else int((lines > table.lines[0]).sum()) - below
    places = (above, "above"), (below, "below")
    sides = [f"{counted(count, 'line')} {side}" for count, side in places if count > 0]
    notes = [f"Not read as data: {' and '.join(sides)} the table."] if sides else []
    return notes + [f"Skipped: {counted(among, 'line')} of text between the rows."] * (among > 0)


def untimed_rows(table: Table, roles: Roles, timing: Timing) -> list[str]:
    rows = _filled(table.columns, np.flatnonzero(np.isnan(timing.starts)))
    if table.unrolled:  # 30 February is a cell of the table, but holds nothing
        rows = rows[[bool(sort_of(cell)) for cell in table.columns[-1].take(rows).to_pylist()]]
    if not rows.size:
        return []
    example = " ".join(table.columns[column][int(rows[0])].as_py() for column in roles.values())
    readable = int((~np.isnan(timing.starts)).sum())
    column = table.columns[next(iter(roles.values()))]
    dated = pc.sum(pc.match_substring_regex(column.take(rows), r"\d")).as_py()
    if not readable or dated > max(3, _UNREADABLE_SHARE * len(table.lines)):
        raise ReadError(
            f"The time cannot be read in {counted(len(rows), 'row')}, first on line "
            f"{table.lines[rows[0]]}: “{example[:60]}”. Check --time-column and --date-order."
        )
    return [rows_note(np.unique(table.lines[rows]), "whose time cannot be read", example.strip())]


def why_no_values(sheets: list[Sheet]) -> str:
    for sheet in sheets:
        for line, row in zip(
            sheet.lines, sheet.rows(np.arange(len(sheet.lines))[:50]), strict=False
        ):
            odd = [cell for cell in row if cell[:1].isdigit() and sort_of(cell) == Sort.TEXT]
            if odd and Sort.DATE in map(sort_of, row):
                return f"“{odd[0][:40]}” on line {line} is not read as a number"
    return "no line holds a number other than a time"


def without_blank_rows(table: Table, timing: Timing) -> Timing:
    rows = _filled(table.columns, np.arange(len(table.lines)))
    starts = np.full(len(table.lines), np.nan)
    starts[rows] = np.arange(len(rows))
    return Timing(starts, timing.grid, notes=timing.notes)


def refuse_unread_times(table: Table, options: ReadOptions) -> None:
    """Counting rows is no way to read a file that does have times, in a form not known here."""
    for column, sample in enumerate(() if options.time_column else table.samples):
        timelike = table.sorts[column] == Sort.TEXT and len(set(sample)) > len(sample) / 2
        years = all(re.search(r"(?<!\d)(19|20)\d\d\D+\d", cell) for cell in sample[:5])
        months = all(any(map(month_named, words_in(cell))) for cell in sample[:5])
        named = names_time(table.names[column]) or years or months
        if timelike and named and all(re.search(r"\d", cell) for cell in sample[:5]):
            raise ReadError(
                f"Line {table.lines[0]} has the time “{sample[0][:60]}”, in no known form. "
                "Write times like 2024-01-31 13:00, or count the rows with --time-column none."
            )
        dates = [
            c for c in sample if sort_of(c) == Sort.DATE or (c[7:] and re.fullmatch(PACKED, c))
        ]
        mixed = len({len(cell) for cell in sample if cell}) > 2 and "" in sample  # kinds of record
        if (len(set(dates)) > 1 and len(dates) >= 0.3 * len(sample)) or (dates and mixed):
            line = table.lines[pc.index(table.columns[column], dates[0]).as_py()]
            raise ReadError(
                f"Line {line} has the date “{dates[0]}”, but the rows are in no known layout. "
                "Name the column with --time-column, or save one time and its values on each row."
            )
