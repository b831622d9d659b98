"""The scales on which a grid can be regular, and their conversion from and to stamps.

A stamp is a plain number, or seconds since 1970: of UTC if the record has a zone, else of the
wall clock. Ticks count the clock's own unit, with fractions for the part of a unit gone by.
"""

from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.records.zones import DAY, YEAR, instants_of, wall_clock

Clock = Literal["number", "second", "day", "business day", "month"]

SECONDS = {
    "microsecond": 1e-6,
    "millisecond": 1e-3,
    "second": 1.0,
    "minute": 60.0,
    "hour": 3600.0,
    "day": DAY,
    "business day": DAY * 7 / 5,
    "week": 7 * DAY,
    "fortnight": 14 * DAY,
    "month": YEAR / 12,
    "quarter": YEAR / 4,
    "year": YEAR,
    "kyr": 1e3 * YEAR,
    "Myr": 1e6 * YEAR,
}
_SHORT = {
    "microsecond": "us µs usec",
    "millisecond": "ms msec millis",
    "second": "s sec",
    "minute": "min",
    "hour": "h hr",
    "day": "d",
    "business day": "b bday weekday workday",
    "week": "w wk",
    "month": "mo mon mth",
    "quarter": "q qtr",
    "year": "y yr a",
    "kyr": "ka ky kyear",
    "Myr": "ma my",
}
_UNITS = {name.lower(): name for name in SECONDS} | {
    short: name for name, shorts in _SHORT.items() for short in shorts.split()
}
_MONDAY = -3  # 29 December 1969


def unit_named(word: str) -> str | None:
    """The time unit that a word such as "hrs" names."""
    word = word.lower()
    return _UNITS.get(word) or _UNITS.get(word.removesuffix("s"))


def month_starts(months: Ints) -> Floats:
    """Wall-clock seconds at the start of months counted from January 1970."""
    return months.astype("datetime64[M]").astype("datetime64[s]").astype(np.int64).astype(float)


def months_of(wall: Floats) -> Ints:
    return np.floor(wall / DAY).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)


def weekdays_of(wall: Floats) -> Ints:
    """Monday is 0."""
    return (np.floor(wall / DAY).astype(np.int64) - _MONDAY) % 7


def ticks_of(stamps: Floats, clock: Clock, zone: str = "") -> Floats:
    if clock in ("number", "second"):
        return stamps
    wall = wall_clock(stamps, zone)
    if clock == "day":
        return wall / DAY
    if clock == "business day":
        weeks, days = np.divmod(wall / DAY - _MONDAY, 7)
        return np.asarray(5 * weeks + np.minimum(days, 5))
    months = months_of(wall)
    start = month_starts(months)
    return months + (wall - start) / (month_starts(months + 1) - start)


def stamps_of(ticks: Floats, clock: Clock, zone: str = "") -> Floats:
    if clock in ("number", "second"):
        return ticks
    if clock == "day":
        wall = ticks * DAY
    elif clock == "business day":
        weeks, days = np.divmod(np.round(ticks, 9), 5)
        wall = (7 * weeks + days + _MONDAY) * DAY
    else:
        months = np.floor(ticks).astype(np.int64)
        start = month_starts(months)
        wall = start + (ticks - months) * (month_starts(months + 1) - start)
    return instants_of(np.round(wall, 3), zone)
