"""Tables with time across the top, unrolled into one row for each value."""

import re
from collections import Counter
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.records.errors import ReadError
from engine.records.files.cells.numbers import parse_numbers
from engine.records.files.cells.shapes import cells_of, is_filled
from engine.records.files.cells.sorts import Sort, sort_of, usual_sort
from engine.records.files.layout.headers import extent, uncommented
from engine.records.files.layout.sheets import Sheet
from engine.records.files.layout.tables import Table
from engine.records.units import UNIT
from engine.records.words import is_key_name, month_named, names_time, part_named

_SEARCHED_ROWS = 150
_PARTS = {12: "month", 24: "hour", 31: "day", 48: "interval", 96: "interval"}  # by their count
_DAY = r"(19|20)\d\d[-/]?[01]\d[-/]?[0-3]\d|\d\d?[-/.]\d\d?[-/.]\d{4}"
_NUMBERED = re.compile(r"([^\W\d]{0,6})[ _.]?(\d\d?)(?: ?h)?")

Across = tuple[str, dict[int, str]]  # what the labels are, and the label over each column


def unrolled(sheet: Sheet, header_line: int | None) -> Table | None:
    if len(sheet.columns) < 3:
        return None
    if len(sheet.lines) == 1 and usual_sort(row := sheet.rows(np.arange(1))[0]) == Sort.NUMBER:
        lines = sheet.lines.repeat(len(row))  # one row of numbers is a series with no times
        return Table([cells_of(row)], lines, [""], [[]], [], 0, sheet)
    head = sheet.rows(np.arange(min(len(sheet.lines), _SEARCHED_ROWS)))
    head = [uncommented(row, sheet.separator == "space") for row in head]
    data_rows = 0
    for index, row in enumerate(head):
        if header_line in (None, sheet.lines[index]):
            across = _labels(row, head[index - 1] if index else [])
            if across and _numbers_under(across[1], head[index + 1 : index + 30]):
                return _unroll(sheet, head, index, *across)
        data_rows += sum(sort_of(cell) > Sort.TEXT for cell in row) > max(2, len(row) // 2)
        if data_rows > 2 and not header_line:
            break
    return None if header_line else _bare_months(sheet, head) or _bare_days(sheet, head)


def _labels(row: list[str], above: list[str]) -> Across | None:
    cells = {column: cell for column, cell in enumerate(row) if cell}
    sorts = {column: sort_of(cell) for column, cell in cells.items()}

    def of(sort: Sort) -> dict[int, str]:
        return {column: cells[column] for column in cells if sorts[column] == sort}

    years = {c: cell for c, cell in of(Sort.NUMBER).items() if _is_year(cell)}
    dates, periods, clocks = of(Sort.DATE), of(Sort.PERIOD), of(Sort.CLOCK)
    figures = sum(sort > Sort.TEXT for sort in sorts.values())
    if len(set(dates.values())) >= 3 and len(dates) + len(years) == figures:
        return "Date", dict(sorted((dates | years).items()))
    if (
        len(years) >= 3
        and len(years) + len(dates) == figures
        and min(dates, default=1e9) > min(years)
    ):
        steps = Counter(np.diff([int(year[:4]) for year in years.values()]).tolist())
        step, count = steps.most_common(1)[0]
        if abs(step) in (1, 2, 5, 10) and count >= steps.total() / 2 and 0 not in steps:
            return "Year", years
    if len(periods) >= 4 and any(map(_is_year, above)):
        year, labels = "", dict[int, str]()
        for column, cell in enumerate(above):
            year = cell if _is_year(cell) else year
            labels |= {column: f"{year} {periods[column]}"} if year and column in periods else {}
        return "Date", labels
    timed = [cell for cell in cells.values() if names_time(cell) or part_named(cell, ("year",))]
    named = len({month_named(cell) for cell in periods.values()}) >= 4
    quarters = [re.sub(r"\D", "", cell) for cell in periods.values()] == ["1", "2", "3", "4"]
    if len(periods) == figures and (named or (quarters and (timed or not row[0]))):
        return ("Period", periods) if len(set(periods.values())) == len(periods) else None
    if len(clocks) >= 6 and len(clocks) == figures:
        return "Time", clocks
    numbered = {c: found for c, cell in cells.items() if (found := _NUMBERED.fullmatch(cell))}
    numbers = [int(found[2]) for found in numbered.values()]
    prefixes = {found[1].lower() for found in numbered.values()}
    if timed and len(prefixes) == 1 and numbers == list(range(numbers[0], numbers[-1] + 1)):
        part, prefix = _PARTS.get(len(numbers), ""), prefixes.pop()
        if part and (prefix in ("", "x", part[0], "value") or part_named(prefix, (part,))):
            return part.title(), dict(zip(numbered, map(str, numbers), strict=True))
    return None


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(?!.*[.,]\d*[1-9])(1\d|2[0-2])\d\d(\W.{0,3}|\s?[a-z])?", cell))


def _numbers_under(labels: dict[int, str], rows: list[list[str]]) -> bool:
    cells = [row[column] for row in rows for column in list(labels)[-40:]]
    return usual_sort(cells) == Sort.NUMBER or (len(rows) > 20 and usual_sort(cells) == Sort.BLANK)


def _bare_months(sheet: Sheet, head: list[list[str]]) -> Table | None:
    """With no names at all, twelve numbers after a year, or a year and a day, are months."""
    at = [i for i, row in enumerate(head) if len(row) > 12 and _is_year(row[0]) and all(row[:13])]
    texts = [[cell for cell in head[index] if cell] for index in at[:3]]
    if len(at) < 3 or len({*map(len, texts)}) > 1 or (width := len(texts[0])) > 14:
        return None
    rows = np.nan_to_num([parse_numbers(cells_of(row), "point") for row in texts])
    years, totals = np.diff(rows[:, 0]).tolist(), rows[:, 1:13].sum(axis=1)
    slack = 0.05 * rows[:, 1:13].std()
    summed = any(np.allclose(rows[:, -1], totals / n, atol=slack) for n in (1, 12))
    if width == 14 and years == [0, 0] and rows[:, 1].tolist() == [1, 2, 3]:
        names = ["Year", "Day"]
    elif years == [1, 1] and (width == 13 or summed):
        names = ["Year"]
    else:
        return None
    if at[0] and sum(sort_of(cell) == Sort.TEXT for cell in head[at[0] - 1]) in (width, width - 1):
        return None
    labels = {len(names) + month: str(month + 1) for month in range(12)}
    return _unroll(sheet, [*head[: at[0]], names], at[0], "Month", labels, headed=False)


def _bare_days(sheet: Sheet, head: list[list[str]]) -> Table | None:
    """With no names, 24, 48 or 96 numbers after a date are its hours, half-hours or quarters.

    A row with a unit in it heads the days of one channel, as in a meter's file.
    """
    if len(sheet.columns) < 25:
        return None
    layouts = [_day_layout(row) for row in head]
    days = [index for index, layout in enumerate(layouts) if layout]
    if len({layouts[index] for index in days}) != 1:
        return None
    date, count = layouts[days[0]] or (0, 0)
    if any(all(row[date + 1 : date + count + 1]) for row in head[: days[0]]):
        return None
    is_day = np.asarray(pc.match_substring_regex(sheet.columns[date], f"^(?:{_DAY})$"))
    (rows,), (between,) = np.nonzero(is_day), np.nonzero(~is_day)
    channels = {-1: ("", "")}
    for at, row in zip(between.tolist(), sheet.rows(between[:20_000]), strict=False):
        if units := [cell for cell in row if UNIT.fullmatch(cell) and len(cell) > 1]:
            words = [cell for cell in row[1:] if sort_of(cell) == Sort.TEXT and cell != units[0]]
            channels[at] = " ".join(dict.fromkeys(words)), units[0]
    which = np.searchsorted([*channels], rows) - 1
    columns = [cells_of(list(texts)).take(which) for texts in zip(*channels.values(), strict=True)]
    columns += [column.take(rows) for column in sheet.columns[date : date + count + 1]]
    if len(sheet.columns) > date + count + 1:
        after = sheet.columns[date + count + 1].take(rows)
        if pc.any(pc.match_substring_regex(after, r"^\d*\.\d+$")).as_py():
            raise ReadError("Its rows hold a day each, but not all of them as many values.")
    labels = {3 + place: str(1 + place) for place in range(count)}
    table = replace(sheet, columns=columns, lines=sheet.lines[rows])
    return replace(
        _unroll(table, [["Series", "Unit", "Date"]], 0, "Interval", labels, False), sheet=sheet
    )


def _day_layout(row: list[str]) -> tuple[int, int] | None:
    """The column of the date, and how many values follow it."""
    date = next((c for c, cell in enumerate(row[:4]) if re.fullmatch(_DAY, cell)), None)
    if date is None:
        return None
    cells = list(takewhile(lambda cell: sort_of(cell) != Sort.TEXT, row[date + 1 :]))
    return (date, extent(cells)) if extent(cells) in (24, 48, 96, 144, 288) else None


def _holds_keys(name: str, rows: list[list[str]], column: int) -> bool:
    """A column called Year after the months may also be their summary."""
    cells = [row[column] for row in rows]
    years = part_named(name, ("year",)) and all(map(_is_year, cells))
    years = years and not all(_is_year(row[0]) for row in rows)
    return bool(years) or is_key_name(name)


def _unroll(
    sheet: Sheet,
    head: list[list[str]],
    index: int,
    what: str,
    labels: dict[int, str],
    headed: bool = True,
) -> Table:
    first, count = min(labels), len(labels)
    body = np.arange(len(sheet.lines)) >= index + headed
    # Footers have nothing under the labels, and repeats of the header have the labels themselves.
    filled = np.zeros(len(body), bool)
    for column in labels:
        filled |= is_filled(sheet.columns[column])
    if headed:
        repeats = [pc.equal(sheet.columns[c], head[index][c]) for c in list(labels)[:2]]
        body &= ~pc.and_(*repeats).to_numpy(zero_copy_only=False)
    (rows,) = np.nonzero(body & filled)
    each = np.repeat(rows, count)
    across = np.tile(np.arange(count), len(rows))
    values = pa.concat_arrays([sheet.columns[column] for column in labels])
    names = head[index]
    later = range(max(labels) + 1, len(names))
    kept = [*range(first), *(c for c in later if _holds_keys(names[c], head[index + 1 :][:3], c))]
    columns = [sheet.columns[column].take(each) for column in kept]
    columns += [
        cells_of(list(labels.values())).take(across),
        values.take(across * len(body) + each),
    ]
    preamble = [" ".join(cell for cell in row if cell) for row in head[:index]]
    return Table(
        columns,
        sheet.lines[each],
        [*(names[column] for column in kept), what, ""],
        [[]] * len(columns),
        preamble,
        int(sheet.lines[index]) if headed else 0,
        sheet,
        each if what in ("Date", "Year") else None,
        unrolled=True,
    )
