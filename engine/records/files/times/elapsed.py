"""Times with no date: a clock that passes midnight, or a stopwatch."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import Floats, Ints
from engine.records.errors import AmbiguousFileError
from engine.records.files.cells.dates import ELAPSED
from engine.records.files.cells.numbers import parse_numbers
from engine.records.files.cells.shapes import Cells
from engine.records.zones import DAY, HOUR

_MINUTES = re.compile(r"(?<![h:])\b(mm?|min)[:.](ss?|sec)", re.IGNORECASE)
_HOURS = re.compile(r"\b(hh?|hr)[:.](mm?|min)|clock|of day|uhr", re.IGNORECASE)


def elapsed_seconds(cells: Cells, label: str, lines: Ints, kind: str) -> tuple[Floats, str]:
    """Seconds, and whether 12:30 was taken as "hh:mm" or "mm:ss" ("auto" if none is so short)."""
    found = pc.extract_regex(cells, f"^{ELAPSED}$")
    parts = (pc.fill_null(pc.struct_field(found, n), "").cast(pa.large_string()) for n in range(4))
    days, hours, left, right = (
        parse_numbers(pc.replace_substring(part, ",", "."), "point") for part in parts
    )
    short = np.isnan(hours) & ~np.isnan(left)
    if short.any() and kind not in ("hh:mm", "mm:ss"):
        kind = _kind(left[short], right[short], label, bool((hours > 0).any()))
    if not kind:
        row = int(np.flatnonzero(short)[-1])
        raise AmbiguousFileError(
            f"Line {lines[row]} has “{cells[row]}”, and nothing shows whether that is hours and "
            "minutes or minutes and seconds.",
            "time_kind",
            ("hh:mm", "mm:ss"),
        )
    seconds = (60 * left + right) * np.where(short & (kind == "hh:mm"), 60, 1)
    seconds += np.nan_to_num(hours) * HOUR + np.nan_to_num(days) * DAY
    return unwrapped(seconds, HOUR if kind == "mm:ss" else DAY), kind


def _kind(left: Floats, right: Floats, label: str, longer: bool) -> str:
    wraps = left[:-1][np.diff(left) < -12]
    if _MINUTES.search(label) or (right % 1).any() or (wraps > 24).any():
        return "mm:ss"
    if longer:  # 59:59 and then 1:00:00, or a clock whose seconds are left off when zero
        return "mm:ss" if left.max() > 24 else "hh:mm"
    like_a_day = left.max() <= 24 and (len(wraps) or left.min() > 0 or left.max() >= 23)
    timed = re.search("elapsed|stopwatch|duration|timer", label, re.IGNORECASE)
    return (
        "hh:mm" if _HOURS.search(label) or ((like_a_day or not right.any()) and not timed) else ""
    )


def unwrapped(seconds: Floats, period: float) -> Floats:
    """The times of a dial that starts again after each period, unless they pass it."""
    known = ~np.isnan(seconds)
    if seconds[known].max(initial=0) <= period:
        seconds[known] = np.unwrap(seconds[known], period=period)
    return seconds
