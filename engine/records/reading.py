"""Read the series in a file: text of any common layout, or a workbook."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from engine.records.errors import AmbiguousFileError, ReadError, RecordError, UnusableFileError
from engine.records.files.layout.blocks import captioned, side_by_side
from engine.records.files.layout.sheets import (
    Sheet,
    decoded,
    finished_lines,
    is_workbook,
    load,
    workbook_sheets,
)
from engine.records.files.layout.splitting import split_text
from engine.records.files.layout.tables import Table, find_tables
from engine.records.files.layout.wide import unrolled
from engine.records.files.series.accounts import why_no_values
from engine.records.files.series.building import Reading, read_one
from engine.records.files.series.survey import list_series
from engine.records.files.series.values import FileSeries
from engine.records.options import ReadOptions
from engine.records.record import Record
from engine.records.words import name_key
from engine.records.zones import zone_named
from engine.text import readable
from engine.work import Work, finish, portion

SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".rdb"),
    *(".xlsx", ".xlsm", ".xls", ".ods"),
)

_NO_OPTIONS = ReadOptions()
_SURVEYING = (
    *("sheet", "separator", "header_line", "time_column"),
    *("time_kind", "date_order", "decimal", "zone"),
)
_MOST_OTHERS, _OTHER_ROWS = 40, 2_000_000


@dataclass(frozen=True)
class Contents:
    """The series that a file holds, the likeliest first. None is built until it is asked for."""

    file_name: str
    options: ReadOptions
    series: tuple[FileSeries, ...]
    sha256: str  # of the bytes that were read

    @property
    def names(self) -> list[str]:
        return [series.name for series in self.series]

    def find(self, wanted: str) -> int:
        """The place of the series with this name or number, or the only one with these words."""
        names, text = [name.casefold() for name in self.names], wanted.strip().casefold()
        if text in names:
            return names.index(text)
        if text.isdecimal() and 1 <= int(text) <= len(names):
            return int(text) - 1
        if len(near := [index for index, name in enumerate(names) if text in name]) == 1:
            return near[0]
        listed = [self.names[index] for index in (near or range(len(names)))[:8]]
        more = ", …" if len(near or names) > 8 else "."
        raise ReadError(
            f"{self.file_name}: No one series is called “{wanted}”. Give --series a number "
            f"from 1 to {len(names)}, or a name: {', '.join(f'“{name}”' for name in listed)}{more}"
        )

    def chosen(self, like: str = "") -> int:
        """The one that the options name, or one named `like` an earlier part, or the likeliest."""
        if self.options.series:
            return self.find(self.options.series)
        if like and (index := self.named_like(like)) is not None:
            return index
        return next((i for i, series in enumerate(self.series) if series.has_values()), 0)

    def named_like(self, name: str) -> int | None:
        """The series of that name, or else the only one that has it in another spelling."""
        if name in self.names:
            return self.names.index(name)
        alike = [i for i, other in enumerate(self.names) if name_key(other) == name_key(name)]
        return alike[0] if len(alike) == 1 else None

    def reading(self, index: int) -> Work[Reading]:
        with _naming(self.file_name):
            return (yield from read_one(self.series[index], self.options))

    def others(self, index: int) -> Work[tuple[Record, ...]]:
        """The likeliest of the other series, as many as are quick to read, as regressors."""
        rest = [i for i in range(len(self.series)) if i != index][:_MOST_OTHERS]
        rows = np.cumsum([len(self.series[i].rows) for i in rest])
        plain = replace(self, options=replace(self.options, kind="auto", base_step=""))
        records, _ = yield from plain.records(rest[: max(1, int((rows <= _OTHER_ROWS).sum()))])
        return tuple(records)

    def records(self, indices: list[int]) -> Work[tuple[list[Record], list[str]]]:
        """Those of these series that have values, and why any of them could not be read."""
        records, faults = [], []
        for done, index in enumerate(indices):
            if (series := self.series[index]).has_values():
                share = done / len(indices)
                try:
                    records.append((yield from portion(self.reading(index), share, share)).record)
                except ReadError as error:
                    faults.append(f"Series “{series.name}” was not read. {error}")
        return records, faults

    def with_options(self, options: ReadOptions) -> Contents | None:
        """None if the options change how the table is found or its times are read."""
        same = all(getattr(options, name) == getattr(self.options, name) for name in _SURVEYING)
        return replace(self, options=options) if same else None


def read(
    path: str | PathLike[str], options: ReadOptions = _NO_OPTIONS, **more: Any
) -> list[Record]:
    """Every series in the file, the likeliest first. Keywords are fields of ReadOptions."""
    return finish(read_work(path, replace(options, **more)))


def read_work(path: str | PathLike[str], options: ReadOptions = _NO_OPTIONS) -> Work[list[Record]]:
    contents = yield from portion(survey_file(path, options), 0, 0.6)
    chosen = contents.chosen()
    first = (yield from portion(contents.reading(chosen), 0.6, 0.7)).record
    rest = [index for index in range(len(contents.series)) if index != chosen]
    records, faults = yield from portion(contents.records(rest), 0.7, 1)
    return [replace(first, notes=(*first.notes, *faults[:5])), *records]


def survey_file(
    path: str | PathLike[str], options: ReadOptions = _NO_OPTIONS, *, growing: bool = False
) -> Work[Contents]:
    """A `growing` file's unfinished last line is left for next time."""
    data = file_bytes(path)
    data = finished_lines(data) if growing and not is_workbook(data) else data
    return (yield from survey(data, Path(path).name, options))


def file_bytes(path: str | PathLike[str]) -> bytes:
    with _naming(Path(path).name):
        return load(Path(path))


def survey(data: bytes, file_name: str, options: ReadOptions = _NO_OPTIONS) -> Work[Contents]:
    file_name = readable(file_name)
    with _naming(file_name):
        if options.zone:
            zone_named(options.zone)
        if is_workbook(data):
            sheets = yield from portion(workbook_sheets(data, options.sheet), 0, 0.5)
        else:
            sheets = [(yield from portion(split_text(decoded(data), options.separator), 0, 0.5))]
        tables = yield from portion(_tables(sheets, options), 0.5, 0.6)
        found: list[list[FileSeries]] = []
        for table in tables:
            try:
                work = list_series(table, Path(file_name).stem, options)
                found.append((yield from portion(work, 0.6, 1)))
            except ReadError:
                if not any(found):  # a small table beside the main one is often no series at all
                    raise
        timed = [group for group in found if group and group[0].roles]
        if not (series := [each for group in timed or found for each in group]):
            raise ReadError(f"It has no column of values: {why_no_values(sheets)}.")
    return Contents(file_name, options, _told_apart(series), hashlib.sha256(data).hexdigest())


def _tables(sheets: list[Sheet], options: ReadOptions) -> Work[list[Table]]:
    """The file's tables, the longest first."""
    tables = []
    for sheet in sheets:
        if wide := unrolled(sheet, options.header_line):
            tables.append(wide)
            continue
        found = yield from find_tables(sheet, options.header_line)
        parts = side_by_side(found[0]) if len(found) == 1 else []
        tables += [] if parts else map(captioned, found)
        for part in parts:
            found = yield from portion(find_tables(part, options.header_line), 1, 1)
            tables += [replace(table, sheet=sheet) for table in found]
    longest = max((len(table.lines) for table in tables), default=0)
    return sorted(tables, key=lambda table: len(table.lines) < longest / 2)


def _told_apart(series: list[FileSeries]) -> tuple[FileSeries, ...]:
    counts = Counter(each.name for each in series)
    seen: Counter[str] = Counter()
    for index, each in enumerate(series):
        if counts[each.name] > 1:
            seen[each.name] += 1
            sheets = each.table.sheet.name and each.table.sheet is not series[0].table.sheet
            if seen[each.name] > 1:
                where = f"{each.table.sheet.name}, " if sheets else ""
                series[index] = replace(each, name=f"{each.name} ({where}{seen[each.name]})")
    return tuple(series)


@contextmanager
def _naming(file_name: str) -> Iterator[None]:
    """Errors raised inside start with the name of the file."""
    try:
        yield
    except AmbiguousFileError as error:
        raise AmbiguousFileError(
            f"{file_name}: {error.question}", error.option, error.choices
        ) from None
    except (ReadError, RecordError) as error:
        kind = UnusableFileError if isinstance(error, UnusableFileError) else ReadError
        raise kind(f"{file_name}: {error}") from None
