"""Find the tables in a sheet: their rows, the names of their columns and the text around them."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
import pyarrow.compute as pc

from engine.arrays import Bools, Ints
from engine.records.files.cells import Sort, sort_of, sort_of_shape, usual_sort
from engine.records.files.dates import forms_of
from engine.records.files.headers import (
    COMMENT,
    aligned,
    extent,
    header_row,
    heads_time,
    is_unit,
    uncommented,
)
from engine.records.files.shapes import Cells, Shapes, batches, shape_of
from engine.records.files.sheets import Sheet
from engine.work import Progress, Work

_YEAR = re.compile(r"(1[7-9]|20)\d\d")


@dataclass(frozen=True)
class Table:
    columns: list[Cells]
    lines: Ints
    names: list[str]  # empty where a column has none
    remarks: list[list[str]]  # each column's other header cells, such as a unit
    preamble: list[str]  # the lines above
    header_line: int
    sheet: Sheet
    parts: Ints | None = None  # the repeat of the header, or row of a wide table, of each row
    unrolled: bool = False  # from a wide table: only the last column holds values

    @cached_property
    def samples(self) -> list[list[str]]:
        """Each column at the same rows: the first ones, then some from all over."""
        at = sample_rows(len(self.lines), 100 if len(self.columns) > 100 else 300)
        return [column.take(at).to_pylist() for column in self.columns]

    @cached_property
    def filled_samples(self) -> list[list[str]]:
        """Like `samples`, but a column that is mostly empty is sampled where it is not."""
        found = []
        for column, sample in zip(self.columns, self.samples, strict=True):
            if len(sample) < len(column) and sum(map(bool, map(sort_of, sample))) < 10:
                cells = pc.unique(column)
                sample = cells.take(sample_rows(len(cells), 100)).to_pylist()
            found.append(sample)
        return found

    @cached_property
    def sorts(self) -> list[Sort]:
        return [usual_sort(sample) for sample in self.filled_samples]

    def name(self, column: int) -> str:
        return self.names[column] or f"Column {column + 1}"


def sample_rows(count: int, size: int) -> Ints:
    # Golden-ratio steps do not keep time with any cycle in the rows.
    spread = (np.arange(size) * 0.6180339887 % 1 * count).astype(np.int64)
    return np.arange(count) if count <= 2 * size else np.unique(np.r_[:size, spread, count - 1])


def find_tables(sheet: Sheet, header_line: int | None) -> Work[list[Table]]:
    first = int(np.searchsorted(sheet.lines, header_line or 0, side="right"))
    sample = sheet.rows(first + sample_rows(len(sheet.lines) - first, 150))
    figures, anchors = _typical_row(sample)
    if not figures:
        return []
    is_data = np.arange(len(sheet.lines)) >= first
    for column in anchors:
        sorts = []
        dated = (
            usual_sort([row[column] for row in sample if _is_figure(shape_of(row[column]))])
            == Sort.DATE
        )
        for cells in batches(sheet.columns[column]):
            sorts.append(Shapes(cells).spread(_is_time if dated else _is_figure, bool))
            yield Progress(0.5, "Finding the table")
        is_data &= np.concatenate(sorts)
    (opening,) = sheet.rows(np.array([is_data.argmax()]))
    if all(re.fullmatch(r"\d+[sdn]", cell) for cell in opening if cell):
        is_data[is_data.argmax()] = False  # the widths and types of the columns: 5s 15s 20d
    if not is_data.any():
        return []
    starts = _section_starts(sheet, is_data, figures, anchors[0])
    tables: list[Table] = []
    sections: list[list[Ints]] = []
    above = 0
    for start, end in pairwise([*starts, len(is_data)]):
        last = start + int(np.flatnonzero(is_data[start:end])[-1])
        if len(figures) == 1:  # with no times, each row above that says NA is a step
            while start > max(above, first) and _is_mark(
                sheet.columns[figures[0]][start - 1].as_py()
            ):
                start -= 1
        table = _headed(sheet, above, start, figures, anchors[0], header_line)
        stamps = [sheet.columns[anchors[0]][row].as_py() for row in (starts[0], start)]
        recast = all(map(str.isdecimal, stamps)) and {*map(len, stamps)} in ({4, 6}, {4, 8})
        if tables and not (recast or _is_new(table, tables[-1], anchors[0])):
            sections[-1].append(np.arange(start, last + 1))
        else:
            tables.append(table)
            sections.append([np.arange(start, last + 1)])
        above = last + 1
    return [_filled(table, parts) for table, parts in zip(tables, sections, strict=True)]


def _is_figure(shape: str) -> bool:
    return sort_of_shape(shape) > Sort.TEXT


def _is_time(shape: str) -> bool:
    return bool(forms_of(shape))


def _is_mark(text: str) -> bool:
    return text.upper() in ("NA", "NAN", "N/A", "NULL")


def _is_new(table: Table, before: Table, anchor: int) -> bool:
    """Whether text between rows heads a table of its own, rather than being a remark."""
    name = table.names[anchor]
    headed = bool(name) and (name == before.names[anchor] or heads_time(name))
    pairs = [
        (new.casefold(), old.casefold()) for new, old in zip(table.names, before.names, strict=True)
    ]
    return headed and (
        not any(before.names) or any(new and old and new != old for new, old in pairs)
    )


def _typical_row(rows: list[list[str]]) -> tuple[list[int], list[int]]:
    """The columns in which most rows of data hold figures, and those that mark such a row."""
    votes: Counter[tuple[tuple[int, bool], ...]] = Counter()
    leads: Counter[tuple[tuple[int, bool], ...]] = Counter()
    for row in rows:
        sorts = [sort_of(cell) for cell in row]
        if Sort.NUMBER in sorts and not COMMENT.match(row[0]) and row[0] != "#":
            pattern = tuple((i, s == Sort.DATE) for i, s in enumerate(sorts) if s > Sort.TEXT)
            weight = min(len(pattern), 3) + 2 * (Sort.DATE in sorts)
            votes[pattern] += weight
            leads[pattern[:1]] += weight
    if not votes:
        return [], []
    lead = leads.most_common(1)[0][0]
    typical = max((pattern for pattern in votes if pattern[:1] == lead), key=votes.__getitem__)
    dates = [column for column, is_date in typical if is_date]
    figures = [column for column, _ in typical]
    if dates:
        return figures, dates[:1]
    # Rows that lack the first figure, such as a year written only once, still count.
    years = [c for c in figures if np.mean([bool(_YEAR.fullmatch(row[c])) for row in rows]) > 0.7]
    return figures, (years or figures)[:1]


def _section_starts(sheet: Sheet, is_data: Bools, figures: list[int], anchor: int) -> list[int]:
    """The first row of data, and each later one that follows a row of column names."""
    (data,) = np.nonzero(is_data)
    starts = [int(data[0])]
    resumes = np.flatnonzero(np.diff(data) > 1)[:2000]
    between = [np.arange(max(data[i] + 1, data[i + 1] - 12), data[i + 1]) for i in resumes]
    rows = iter(sheet.rows(np.concatenate(between)) if between else [])
    for index, gap in zip(resumes.tolist(), between, strict=True):
        texts = [
            [sort_of(row[c]) == Sort.TEXT for c in figures if row[c] or c != anchor] or [False]
            for row in islice(rows, len(gap))
        ]
        stray = index < 3 and len(starts) == 1 and len(data) > 3 * (index + 1)
        if any(np.mean(text) > 0.7 for text in texts) and (len(figures) > 1 or stray):
            heading = sheet.rows(np.arange(max(0, starts[0] - 1), starts[0]))
            if stray and not any(all(row[c] for c in figures[1:] or figures) for row in heading):
                starts.clear()  # a figure or two in the title block, with no names above them
            starts.append(int(data[index + 1]))
    return starts


def _headed(
    sheet: Sheet, above: int, start: int, figures: list[int], anchor: int, header_line: int | None
) -> Table:
    """A table that has its names but still the whole sheet's columns."""
    at = np.arange(max(above, start - 400), start)
    rows, width = sheet.rows(at), len(sheet.columns)
    preamble = [" ".join(cell for cell in row if cell) for row in rows]
    body = sheet.rows(np.arange(start, min(start + 20, len(sheet.lines))))
    used = max(extent(row) for row in body if sort_of(row[anchor]) > Sort.TEXT or row is body[0])
    rows = [uncommented(row, sheet.separator == "space") for row in rows]
    if header_line is None:
        index = header_row(rows, figures, anchor, used)
    else:
        index = next((i for i, row in enumerate(at) if sheet.lines[row] == header_line), None)
    if index is not None and header_line is None and sheet.separator == "space":
        # Prose splits into any number of words; names come one to a column.
        index = index if abs(extent(rows[index]) - used) <= 1 else None
    if index is None:
        return Table(sheet.columns, sheet.lines, [""] * width, [[]] * width, preamble, 0, sheet)
    names = aligned(rows[index], body, used, int(sheet.lines[start]), sheet.separator)
    names = [name.rstrip(",; ") for name in names]
    others = [row for row in rows[index + 1 :] if sum(map(bool, row)) > 1 or not row[0]]
    remarks = [
        [f"Unit: {row[c]}" if c and is_unit(row[0]) else row[c] for row in others if row[c]]
        for c in range(width)
    ]
    line = int(sheet.lines[at[index]])
    return Table(sheet.columns, sheet.lines, names, remarks, preamble[:index], line, sheet)


def _filled(table: Table, sections: list[Ints]) -> Table:
    rows = np.concatenate(sections)
    if len(sections) == 1:
        columns, parts = [column.slice(rows[0], len(rows)) for column in table.columns], None
    else:
        columns = [column.take(rows) for column in table.columns]
        parts = np.repeat(np.arange(len(sections)), [len(section) for section in sections])
    return Table(
        columns, table.lines[rows], table.names, table.remarks, table.preamble,
        table.header_line, table.sheet, parts,
    )  # fmt: skip
