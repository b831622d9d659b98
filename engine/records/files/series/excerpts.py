"""Lines of a file to show beside what was read: its two ends, and those that were left out."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from engine.arrays import Ints
from engine.records.files.cells.shapes import cells_of
from engine.records.files.layout.sheets import Sheet, decoded, is_workbook, workbook_sheets
from engine.records.files.layout.splitting import line_end
from engine.records.files.series.building import Reading
from engine.records.files.series.values import FileSeries
from engine.records.options import ReadOptions
from engine.work import Progress, Work

Fate = Literal["names", "read", "left out", "unused"]

_HEAD, _TAIL, _MOST_LEFT_OUT, _WIDTH = 120, 25, 80, 300


@dataclass(frozen=True)
class Line:
    number: int  # 0 where this stands for lines that are not shown
    text: str
    fate: Fate


def excerpt(
    data: bytes,
    options: ReadOptions,
    series: FileSeries | None,
    reading: Reading | None,
    problem: Exception | None,
) -> Work[tuple[Line, ...]]:
    """Lines that the `problem` names count as left out."""
    named = re.findall(r"(?:[Ll]ines?|(?<=\d) and) (\d+)", str(problem or ""))
    left_out, used = np.array(named, np.int64), np.zeros(0, np.int64)
    header = series.table.header_line if series else 0
    if series and reading:
        untimed = np.flatnonzero(np.isnan(series.timing.starts))
        own, used = series.table.lines[np.r_[series.rows, untimed]], reading.lines
        left_out = own[~np.isin(own, used, kind="table")]
    elif series:
        used = series.table.lines[series.rows]
    yield Progress(0.3, "Showing the file")
    marks = np.r_[header, used[:1], used[-1:], left_out[:_MOST_LEFT_OUT]]
    wanted = np.r_[1:_HEAD, (marks[:, None] + [-1, 0, 1]).ravel(), header + np.arange(40)]
    if not is_workbook(data):
        texts = _text_lines(decoded(data), wanted)
    elif series:
        texts = _sheet_lines(series.table.sheet, wanted)
    else:
        sheets = yield from workbook_sheets(data, "")
        sheets.sort(key=lambda sheet: (sheet.name != options.sheet, -len(sheet.lines)))
        texts = _sheet_lines(sheets[0], wanted) if sheets else {1: ""}
    numbers = np.array(sorted(texts))
    is_used, is_left_out = np.isin(numbers, used), np.isin(numbers, left_out)
    lines: list[Line] = []
    for number, read, dropped in zip(numbers.tolist(), is_used, is_left_out, strict=True):
        if lines and (skipped := number - lines[-1].number - 1):
            lines.append(Line(0, f"… {skipped:,} more", "unused"))
        text = re.sub(r"[\0-\x08\n-\x1f\x85\u2028\u2029]", " ", texts[number][:_WIDTH])
        fate: Fate = "left out" if dropped else "read" if read or not series else "unused"
        lines.append(Line(number, text.rstrip(), "names" if number == header else fate))
    return tuple(lines)


def _text_lines(text: str, wanted: Ints) -> dict[int, str]:
    newline = line_end(text)
    lines = pc.split_pattern(cells_of([text.removesuffix(newline)]), newline).flatten()
    numbers = np.r_[wanted, len(lines) - np.arange(_TAIL)]
    numbers = numbers[(numbers >= 1) & (numbers <= len(lines))]
    return dict(zip(numbers.tolist(), lines.take(numbers - 1).to_pylist(), strict=True))


def _sheet_lines(sheet: Sheet, wanted: Ints) -> dict[int, str]:
    (at,) = np.nonzero(np.isin(sheet.lines, np.r_[wanted, sheet.lines[-_TAIL:]]))
    texts = (" │ ".join(row).rstrip(" │") for row in sheet.rows(at))
    return dict(zip(sheet.lines[at].tolist(), texts, strict=True))
