"""A file as a rectangle of text cells: the one form that text, pasted text and workbooks share."""

import datetime
import io
import re
import stat
import unicodedata
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

import charset_normalizer
import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from engine.arrays import Ints
from engine.records.errors import ReadError, UnusableFileError
from engine.records.files.cells.shapes import Cells, cells_of
from engine.work import Progress, Work

MAX_BYTES = 2_000_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000

_CONTROLS = re.compile("[\0-\x08\x0e-\x19]+")
_WIDE = re.compile(
    "[\uff05\uff08\uff09\uff0d-\uff1a\uff1c-\uff1e\uff21-\uff3b\uff3d\uff41-\uff5a]+"
)
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Sheet:
    columns: list[Cells]  # trimmed; short rows are filled with empty cells
    lines: Ints  # the line of the file on which each row starts, from 1
    name: str = ""
    separator: str = ""  # empty for a workbook

    def rows(self, at: Ints) -> list[list[str]]:
        indices = pa.array(at, pa.int64())
        columns = [column.take(indices).to_pylist() for column in self.columns]
        return [list(row) for row in zip(*columns, strict=True)]


def load(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnusableFileError("It is a folder or a device, not a file.")
        if status.st_size > MAX_BYTES:
            raise UnusableFileError(
                f"It holds {status.st_size / 1e9:.1f} GB; the limit is {MAX_BYTES / 1e9:.0f} GB."
            )
        return path.read_bytes()
    except OSError as error:
        raise UnusableFileError(
            f"It cannot be opened: {(error.strerror or 'no reason given').lower()}."
        ) from None


def is_workbook(data: bytes) -> bool:
    return data.startswith(_WORKBOOKS)


def finished_lines(data: bytes) -> bytes:
    """The data less a last line that its writer has not ended yet."""
    end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
    return data[: end + (end % 2 if data.startswith(b"\xff\xfe") else 0)]


def decoded(data: bytes) -> str:
    # Tables are not prose, so the likeliest encoding wins however much of a jumble it gives.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1e9)
    match = next((m for e in _ENCODINGS for m in matches if e in m.could_be_from_charset), None)
    # A logger that loses power leaves a run of zeros; other binary data scatter them.
    text = str(match) if match else ""
    if data and (match is None or len(_CONTROLS.findall(text[:4096])) > 2):
        raise UnusableFileError("It is neither text nor a workbook. Save it as CSV or .xlsx.")
    return text


def tidied(text: str) -> str:
    """With the plain forms of wide letters and digits, hard spaces and split accents."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", text.replace("\u00a0", " "))
    return _WIDE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)


def check_size(rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise UnusableFileError(f"It has {count:,} {what}, and the limit is {limit:,}.")


def columns_of(rows: list[list[str]]) -> list[Cells]:
    check_size(len(rows), max(map(len, rows), default=0))
    return [cells_of(list(column)) for column in zip_longest(*rows, fillvalue="")]


def stacked(blocks: list[list[Cells]]) -> Work[list[Cells]]:
    """Blocks of rows one under another, as wide as the widest."""
    blocks = [block for block in blocks if block]
    width = max(map(len, blocks), default=0)
    check_size(sum(len(block[0]) for block in blocks), width)
    blanks = [pa.repeat(pa.scalar("", pa.large_string()), len(block[0])) for block in blocks]
    columns = []
    for index in range(width):
        pairs = zip(blocks, blanks, strict=True)
        columns.append(pa.concat_arrays([b[index] if index < len(b) else no for b, no in pairs]))
        yield Progress(1.0, "Reading the file")
    return columns


def sheet_names(data: bytes) -> list[str]:
    return CalamineWorkbook.from_filelike(io.BytesIO(data)).sheet_names if is_workbook(data) else []


def workbook_sheets(data: bytes, only: str) -> Work[list[Sheet]]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = workbook.sheet_names
        if only and only not in names:
            raise ReadError(f"It has no sheet “{only}”, only {', '.join(names)}.")
        sheets, visible = [], SheetVisibleEnum.Visible
        shown = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == visible]
        for number, name in enumerate([only] if only else shown):
            page = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if not page.height:
                continue
            check_size(page.total_height, page.total_width)
            rows, blocks = page.iter_rows(), []
            while block := list(islice(rows, 1 + 10_000 // page.width)):
                blocks.append(columns_of([[_text(cell) for cell in row] for row in block]))
                yield Progress(number / len(names), f"Reading sheet {name}")
            columns = yield from stacked(blocks)
            sheets.append(Sheet(columns, np.arange(len(columns[0])) + 1, name))
    except CalamineError as error:
        raise UnusableFileError(
            f"It is not a workbook that can be opened ({error}). If it is an archive, unpack it."
        ) from None
    return sheets


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else repr(cell)
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    return tidied(str(cell)).strip()
