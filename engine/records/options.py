"""What a user can say about a file where the guess is wrong or the file leaves it open."""

from dataclasses import dataclass, field
from typing import Any, Literal


def _option(default: object, text: str) -> Any:
    return field(default=default, metadata={"help": text})


@dataclass(frozen=True)
class ReadOptions:
    """Each field is also a command-line option: `date_order` is `--date-order`."""

    series: str = _option("", "The series to take, by name or by number from 1.")
    sheet: str = _option("", "The sheet of a workbook to read.")
    separator: Literal["auto", "comma", "semicolon", "tab", "space", "bar", "none"] = _option(
        "auto", "What separates the columns."
    )
    header_line: int | None = _option(None, "The line that names the columns; 0 if none does.")
    time_column: str = _option(
        "", "The column that gives the time, by name or number; several joined by +; or none."
    )
    time_kind: Literal["auto", "number", "age", "year", "epoch", "excel", "hh:mm", "mm:ss"] = (
        _option("auto", "What a time column of plain numbers, or of times such as 12:30, holds.")
    )
    date_order: Literal["auto", "dmy", "mdy", "ymd"] = _option(
        "auto", "The order of day, month and year in 01/02/03."
    )
    zone: str = _option("", "The time zone of the stamps, such as Europe/Berlin or +01:00.")
    stamped: Literal["auto", "start", "end"] = _option(
        "auto", "Whether a total or mean is stamped at the start or the end of its period."
    )
    decimal: Literal["auto", "point", "comma"] = _option("auto", "The decimal mark.")
    missing: str = _option("", "Numbers that mean no value, with spaces between; or none.")
    duplicates: Literal["ask", "first", "last", "mean", "sum"] = _option(
        "ask", "What to do with different values for one time."
    )
    kind: Literal["auto", "reading", "total", "mean"] = _option("auto", "What the values are.")
    base_step: str = _option("", "The base step, such as “1 day”; it may be finer than the data.")
    stray_times: Literal["ask", "correct", "drop", "keep"] = _option(
        "ask", "What to do with a first or last row whose year seems mistyped."
    )
