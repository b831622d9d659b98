"""A table as delimited text, or as a file for a spreadsheet."""

import csv
import io
from collections.abc import Sequence

from engine.work import Progress, Work
from gui.analysis.answer import Column, Table
from gui.storage.workbooks import table_xlsx

TABLE_KINDS = {"csv": "CSV table", "xlsx": "Excel workbook"}
_ROWS_AT_ONCE = 1000


def table_file(kind: str, table: Table) -> Work[bytes]:
    return table_xlsx(table) if kind == "xlsx" else table_csv(table)


def table_text(
    columns: Sequence[Column], rows: range, *, delimiter: str = ",", header: bool = True
) -> Work[list[str]]:
    """The text in pieces, since joining or encoding it in one call would hold up the window."""

    def piece(lines: object) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(lines)  # type: ignore[arg-type]
        return text.getvalue()

    pieces = [piece([[_cell(column.name) for column in columns]])] if header else []
    for start in rows[::_ROWS_AT_ONCE]:
        part = slice(start, min(start + _ROWS_AT_ONCE, rows.stop))
        pieces.append(piece(zip(*(map(_cell, c.exported(part)) for c in columns), strict=True)))
        yield Progress((start - rows.start) / len(rows), "Writing the table")
    return pieces


def table_csv(table: Table) -> Work[bytes]:
    pieces = yield from table_text(table.columns, range(len(table)))
    # Without the byte-order mark Excel reads UTF-8 as the local code page.
    out = ["\ufeff".encode()]
    while pieces:
        out.append(pieces.pop(0).encode())
        yield Progress(1, "Writing the table")
    return b"".join(out)


def _cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return "" if value != value else value
