"""Find the tables in a sheet: their rows, the names of their columns and the text around them."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, pairwise

import numpy as np
import pyarrow.compute as pc

from engine.arrays import Bools, Ints
from engine.records.files.cells.dates import forms_of
from engine.records.files.cells.shapes import Cells, Shapes, batches, shape_of
from engine.records.files.cells.sorts import (
    DATE_LIKE,
    Sort,
    is_prose,
    sort_of,
    sort_of_shape,
    usual_sort,
)
from engine.records.files.layout.headers import (
    COMMENT,
    aligned,
    extent,
    header_row,
    heads_time,
    is_unit,
    numbered_names,
    uncommented,
    under_names,
)
from engine.records.files.layout.sheets import Sheet
from engine.work import Progress, Work

_YEAR = re.compile(r"(1[7-9]|20)\d\d")

Pattern = tuple[tuple[int, bool], ...]  # the columns that hold figures, and which are dates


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
    captions: int | None = None  # a column that was made of the lines between blocks of rows
    figures: tuple[int, ...] = ()  # the columns in which a typical row has a number or a time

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
        sorts = [usual_sort(sample) for sample in self.filled_samples]
        for column in self.figures:  # however many rows have words in place of their figures
            if sorts[column] == Sort.TEXT:
                cells = [cell for cell in self.filled_samples[column] if sort_of(cell) > Sort.TEXT]
                sorts[column] = usual_sort(cells) or Sort.TEXT
        return sorts

    def is_steady(self, column: int, rows: Ints) -> bool:
        """Whether the column says the same in all these rows."""
        return len(pc.unique(self.columns[column].take(rows[sample_rows(len(rows), 200)]))) == 1

    def name(self, column: int) -> str:
        return self.names[column] or f"Column {column + 1}"


def sample_rows(count: int, size: int) -> Ints:
    # Golden-ratio steps do not keep time with any cycle in the rows.
    spread = (np.arange(size) * 0.6180339887 % 1 * count).astype(np.int64)
    return np.arange(count) if count <= 2 * size else np.unique(np.r_[:size, spread, count - 1])


def find_tables(sheet: Sheet, header_line: int | None) -> Work[list[Table]]:
    first = int(np.searchsorted(sheet.lines, header_line or 0, side="right"))
    # Events may be so many that rows with dates must be sought out.
    (dates,) = np.nonzero(pc.match_substring_regex(sheet.columns[0][first:50_000], DATE_LIKE))
    sample = sheet.rows(first + np.union1d(sample_rows(len(sheet.lines) - first, 150), dates[:100]))
    figures, anchor = _typical_row(sample, sheet.separator == "space")
    if not figures:
        return []
    stamps = [row[anchor] for row in sample if sort_of(row[anchor]) > Sort.TEXT]
    sort, found = usual_sort(stamps), []
    for cells in batches(sheet.columns[anchor]):
        found.append(Shapes(cells).spread(partial(_is_stamp, sort), bool))
        yield Progress(0.5, "Finding the table")
    is_data = np.concatenate(found) & (np.arange(len(sheet.lines)) >= first)
    (opening,) = sheet.rows(np.array([is_data.argmax()]))
    if all(re.fullmatch(r"\d+[sdn]", cell) for cell in opening if cell):
        is_data[is_data.argmax()] = False  # the widths and types of the columns: 5s 15s 20d
    if not is_data.any():
        return []
    messages = _messages(sheet, is_data, sample, figures, anchor)
    starts = _section_starts(sheet, is_data, figures, anchor, sort == Sort.DATE)
    tables: list[Table] = []
    sections: list[list[Ints]] = []
    above = 0
    for start, end in pairwise([*starts, len(is_data)]):
        last = start + int(np.flatnonzero(is_data[start:end])[-1])
        while start > max(above, first) and _is_spoilt(sheet, start - 1, figures, anchor):
            start -= 1
        rows = start + np.flatnonzero(~messages[start : last + 1])
        if not rows.size:
            continue
        table = _headed(sheet, above, rows, figures, anchor, header_line)
        stamps = [sheet.columns[anchor][row].as_py() for row in (starts[0], start)]
        recast = all(map(str.isdecimal, stamps)) and {*map(len, stamps)} in ({4, 6}, {4, 8})
        prose = sheet.separator == "space" and len({*map(shape_of, stamps)}) == 1
        if tables and not (recast or _is_new(table, tables[-1], anchor, prose)):
            sections[-1].append(rows)
        else:
            tables.append(table)
            sections.append([rows])
        above = last + 1
    return [_filled(table, parts, figures) for table, parts in zip(tables, sections, strict=True)]


def _messages(
    sheet: Sheet, is_data: Bools, sample: list[list[str]], figures: list[int], anchor: int
) -> Bools:
    """The rows that hold words and no values, such as a logger's events."""
    full = [row for row in sample if all(sort_of(row[c]) > Sort.TEXT for c in figures)]
    values = [c for c in figures if c > anchor and sort_of(full[0][c]) == Sort.NUMBER][:8]
    messages = np.zeros(len(is_data), bool)
    if not values:
        return messages
    # Rows of data may all start with one word, which events do not have.
    tag = full[0][0] if anchor and len({row[0] for row in full}) == 1 else None
    odd = [row for row in sample if sort_of(row[anchor]) > Sort.TEXT and row not in full]
    worded = any(sort_of(row[c]) == Sort.TEXT for row in odd for c in values)
    (rows,) = np.nonzero(~is_data | worded)
    first, *sorts = (_sorts(sheet.columns[column].take(rows)) for column in (anchor, *values))
    texts, numbers = (np.array(sorts) == Sort.TEXT).sum(axis=0), np.max(sorts, axis=0) > Sort.TEXT
    # An event with a time of its own is told from a value such as "dry" by its length.
    beyond = sheet.columns[max(map(extent, full)) :][:1]
    longer = _sorts(beyond[0].take(rows)) > Sort.BLANK if beyond else False
    timed = (
        (sorts[0] <= Sort.TEXT)
        & (texts > 0)
        & (longer | ((texts > 1) & (sheet.separator == "space")))
    )
    if tag is not None:
        timed |= (texts > 0) & np.asarray(pc.not_equal(sheet.columns[0].take(rows), tag))
    messages[rows] = np.where(is_data[rows], timed, (texts > 0) | ((first > Sort.BLANK) & ~numbers))
    return messages


def _sorts(cells: Cells) -> Ints:
    return np.concatenate([Shapes(part).spread(sort_of_shape, int) for part in batches(cells)])


def _is_stamp(usual: Sort, shape: str) -> bool:
    """Whether a cell marks a row of data, where most such cells are of this sort."""
    if usual == Sort.DATE:
        return bool(forms_of(shape))
    sort = sort_of_shape(shape)
    return sort > Sort.TEXT and (sort, usual) != (Sort.DATE, Sort.CLOCK)


def _is_spoilt(sheet: Sheet, row: int, figures: list[int], anchor: int) -> bool:
    """Whether this is a row of data whose time is mistyped or, with no times, that says NA."""
    cells = {column: sheet.columns[column][row].as_py() for column in figures}
    if len(figures) == 1:
        return cells[anchor].upper() in ("NA", "NAN", "N/A", "NULL")
    garbled = re.fullmatch(r"\d+([-/.:, ]+\d+){2,}", cells.pop(anchor))
    return bool(garbled) and all(sort_of(cell) > Sort.TEXT for cell in cells.values())


def _is_new(table: Table, before: Table, anchor: int, prose: bool) -> bool:
    """Whether text between rows heads a table of its own, rather than being a remark.

    Where it may be `prose`, one that starts with the word "time" does not do.
    """
    name = table.names[anchor]
    headed = bool(name) and (
        name == before.names[anchor] or (heads_time(name) and not (prose and any(before.names)))
    )
    pairs = [
        (new.casefold(), old.casefold()) for new, old in zip(table.names, before.names, strict=True)
    ]
    return headed and (
        not any(before.names) or any(new and old and new != old for new, old in pairs)
    )


def _typical_row(rows: list[list[str]], spaced: bool) -> tuple[list[int], int]:
    """The columns in which most rows of data hold figures, and one that marks such a row."""
    votes, leads, having = Counter[Pattern](), Counter[Pattern](), dict[Pattern, list[list[str]]]()
    for row in rows:
        sorts = [sort_of(cell) for cell in row]
        if Sort.NUMBER in sorts and not COMMENT.match(row[0]) and row[0] != "#":
            pattern = tuple((i, s == Sort.DATE) for i, s in enumerate(sorts) if s > Sort.TEXT)
            weight = min(len(pattern), 3) + 2 * (Sort.DATE in sorts)
            weight *= 1 if spaced and is_prose(sorts) else 50
            votes[pattern] += weight
            leads[pattern[:1]] += weight
            having.setdefault(pattern, []).append(row)
    if not votes:
        return [], 0
    lead = leads.most_common(1)[0][0]
    usual = max((pattern for pattern in votes if pattern[:1] == lead), key=votes.__getitem__)

    def outnumbered(pattern: Pattern) -> bool:
        """Events may be the most, but data have more figures in shorter rows or under a tag."""
        ours, theirs = having[pattern], having[usual]
        tags = [{row[0] for row in each} for each in (ours, theirs)]
        tagged = len(tags[0]) == len(tags[1]) == 1 and tags[0] != tags[1]
        shorter = max(map(extent, ours)) < min(map(extent, theirs))
        prose = spaced and all(Sort.TEXT in map(sort_of, row) for row in theirs)
        packed = {*pattern} > {*usual} or (prose and len(usual) <= len(pattern) == extent(ours[0]))
        return pattern[:1] == lead and len(ours) > 2 and packed and (shorter or tagged)

    typical = max(filter(outnumbered, votes), key=votes.__getitem__, default=usual)
    dates = [column for column, is_date in typical if is_date]
    figures = [column for column, _ in typical]
    if dates:
        return figures, dates[0]
    # Rows that lack the first figure, such as a year written only once, still count.
    years = [c for c in figures if np.mean([bool(_YEAR.fullmatch(row[c])) for row in rows]) > 0.7]
    return figures, (years or figures)[0]


def _section_starts(
    sheet: Sheet, is_data: Bools, figures: list[int], anchor: int, dated: bool
) -> list[int]:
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
        if stray and dated:  # unless a message follows the very first rows
            one, two = ([*map(sort_of, row)] for row in sheet.rows(data[[0, index + 1]]))
            stray = one != two
        if any(np.mean(text) > 0.7 for text in texts) and (len(figures) > 1 or stray):
            heading = sheet.rows(np.arange(max(0, starts[0] - 1), starts[0]))
            if stray and not any(all(row[c] for c in figures[1:] or figures) for row in heading):
                starts.clear()  # a figure or two in the title block, with no names above them
            starts.append(int(data[index + 1]))
    return starts


def _headed(
    sheet: Sheet, above: int, data: Ints, figures: list[int], anchor: int, header_line: int | None
) -> Table:
    """A table that has its names but still the whole sheet's columns."""
    start = int(data[0])
    at = np.arange(max(above, start - 400), start)
    rows, width = sheet.rows(at), len(sheet.columns)
    preamble = [" ".join(cell for cell in row if cell) for row in rows]
    body = sheet.rows(data[:20])
    used = max(extent(row) for row in body if sort_of(row[anchor]) > Sort.TEXT or row is body[0])
    rows = [uncommented(row, sheet.separator == "space") for row in rows]
    if header_line is None:
        index = header_row(rows, figures, anchor, used)
    else:
        index = next((i for i, row in enumerate(at) if sheet.lines[row] == header_line), None)
    if index is not None and header_line is None and sheet.separator == "space":
        # Prose splits into any number of words; names come one to a column.
        setting = any(cell.startswith("=") for cell in rows[index])
        index = index if abs(extent(rows[index]) - used) <= 1 and not setting else None
    if index is None:
        values = [c for c in figures if c != anchor and sort_of(body[0][c]) <= Sort.NUMBER]
        names = numbered_names(preamble, values, width)
        return Table(sheet.columns, sheet.lines, names, [[]] * width, preamble, 0, sheet)
    names = aligned(rows[index], body, used, int(sheet.lines[start]), sheet.separator)
    names = [name.rstrip(",; ") for name in names]
    others = [
        under_names(row, used) if sheet.separator == "space" else row for row in rows[index + 1 :]
    ]
    others = [row for row in others if sum(map(bool, row)) > 1 or not row[0]]
    remarks = [
        [f"Unit: {row[c]}" if c and is_unit(row[0]) else row[c] for row in others if row[c]]
        for c in range(width)
    ]
    line = int(sheet.lines[at[index]])
    return Table(sheet.columns, sheet.lines, names, remarks, preamble[:index], line, sheet)


def _filled(table: Table, sections: list[Ints], figures: list[int]) -> Table:
    rows, sizes = np.concatenate(sections), [len(section) for section in sections]
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    columns = [c.slice(rows[0], len(rows)) if unbroken else c.take(rows) for c in table.columns]
    parts = np.repeat(np.arange(len(sizes)), sizes) if len(sizes) > 1 else None
    return replace(
        table, columns=columns, lines=table.lines[rows], parts=parts, figures=(*figures,)
    )
