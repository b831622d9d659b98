"""A table as an Excel workbook: numbers as numbers, dates as dates, and text never a formula."""

import io
import math
import re
from datetime import datetime
from typing import Any

from engine.errors import MultirateError
from engine.work import Progress, Work
from gui.analysis.answer import Table

MOST_ROWS = 1_048_575  # a sheet's, less the names
_ROWS_AT_ONCE = 200
_FIRST_DATE = datetime(1900, 3, 1)  # Excel has none before 1900, and takes that for a leap year
_DATE_FORMATS = {10: "yyyy-mm-dd", 19: "yyyy-mm-dd hh:mm:ss", 26: "yyyy-mm-dd hh:mm:ss.000"}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{6})?)?")


def table_xlsx(table: Table) -> Work[bytes]:
    """The table's highlighted row, such as the first forecast, has a rule above it."""
    from xlsxwriter import Workbook

    if len(table) > MOST_ROWS:
        raise MultirateError(
            f"The table has {len(table):,} rows, and a sheet holds {MOST_ROWS:,}. Save it as CSV."
        )
    packed = io.BytesIO()
    # Rows go to a temporary file as they are written, so memory does not grow with them.
    with Workbook(packed, {"constant_memory": True}) as book:
        sheet = book.add_worksheet(" ".join(re.findall(r"\w+", table.title))[:31].strip() or None)
        styles = {
            (size, ruled): book.add_format({"num_format": style, "top": int(ruled)})
            for size, style in {0: "General", **_DATE_FORMATS}.items()
            for ruled in (False, True)
        }
        names = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bottom": 1})
        sheet.freeze_panes(1, 1)
        dated = [_is_dated(c.exported(slice(0, 1))) and bool(c.export) for c in table.columns]
        for place, column in enumerate(table.columns):
            sheet.set_column(place, place, 22 if dated[place] else 16)
            sheet.write_string(0, place, column.name, names)
        for start in range(0, len(table), _ROWS_AT_ONCE):
            part = [
                column.exported(slice(start, start + _ROWS_AT_ONCE)) for column in table.columns
            ]
            for row, values in enumerate(zip(*part, strict=True), start):
                ruled = row == table.highlight
                for place, value in enumerate(values):
                    style = styles.get((len(value) if dated[place] else 0, ruled))
                    _write(sheet, row + 1, place, _date(value) if dated[place] else value, style)
            yield Progress(start / len(table), "Writing the table")
    return packed.getvalue()


def _is_dated(first: list[Any]) -> bool:
    """A column that starts before Excel's dates do stays text throughout."""
    texts = [value for value in first if isinstance(value, str) and _ISO.fullmatch(value)]
    return bool(texts) and texts[0] >= _FIRST_DATE.date().isoformat()


def _date(text: str) -> datetime | str:
    return datetime.fromisoformat(text) if _ISO.fullmatch(text) else text


def _write(sheet: Any, row: int, place: int, value: Any, style: Any) -> None:
    if isinstance(value, str):
        sheet.write_string(row, place, value, style)
    elif isinstance(value, datetime):
        sheet.write_datetime(row, place, value, style)
    elif value is None or math.isnan(value):
        sheet.write_blank(row, place, None, style)
    elif math.isinf(value):
        sheet.write_string(row, place, str(value), style)
    else:
        sheet.write_number(row, place, value, style)
