"""What a time column of plain numbers counts: years, epoch seconds, ages or just itself."""

import re

import numpy as np

from engine.arrays import Floats
from engine.records.clocks import SECONDS, month_starts, unit_named
from engine.records.errors import ReadError
from engine.records.grid import Grid
from engine.records.source import usual_gap
from engine.records.words import names_time, words_in
from engine.records.zones import DAY

_EXCEL_1970 = 25569  # days from 30 December 1899
_JULIAN_1970 = 2440587.5
_EPOCH_UNITS = (1.0, 1e3, 1e6, 1e9)


def numeric_times(numbers: Floats, label: str, kind: str) -> tuple[Floats, Grid, str]:
    """Stamps, the sort of grid, and the kind that served."""
    known = numbers[~np.isnan(numbers)]
    if not known.size:
        return numbers, Grid(), kind
    low, high = np.quantile(known[:: max(1, len(known) // 1000)], [0.02, 0.98])
    words = words_in(label)
    units = [unit for word in words if len(word) > 1 or word in "shd" if (unit := unit_named(word))]
    unit = units[-1] if units else ""
    since = re.search(r"since (\d{4}-\d\d-\d\d)", label)
    if kind in ("auto", "hh:mm", "mm:ss"):
        if since and unit in ("second", "minute", "hour", "day"):
            origin = float(np.datetime64(since[1], "s").astype(np.int64))
            return _checked(origin + numbers * SECONDS[unit]), Grid("second"), kind
        if low > 2_300_000 and high < 2_500_000 and {"jd", "julian"} & set(words):
            return _checked(np.round((numbers - _JULIAN_1970) * DAY)), Grid("second"), kind
        kind = _guess(low, high, words, unit, names_time(label))
        if kind == "number" and not unit and 10_000 < low < high < 70_000 and _in_days(known):
            kind = "excel"
    if kind in ("number", "age"):
        unit = unit or "year" * (kind == "age" and "bp" in words)
        return numbers, Grid(number_unit=unit, backwards=kind == "age"), kind
    if kind == "epoch":
        per_second = next((size for size in _EPOCH_UNITS if high / size < 1e10), 1e9)
        stamps = numbers / per_second
    elif kind == "excel":
        stamps = _rounded((numbers - _EXCEL_1970) * DAY)
    else:
        stamps = _years(np.where((numbers >= 1) & (numbers < 9999), numbers, np.nan))
    return _checked(stamps), Grid("second"), kind


def _guess(low: float, high: float, words: list[str], unit: str, named: bool) -> str:
    if {"bp", "ago", "ka", "ma"} & set(words) or ("age" in words and unit in ("kyr", "Myr")):
        return "age"
    if "age" in words and unit in ("", "year") and high > 150 and not {"ce", "ad"} & set(words):
        return "age"
    if any(low / size > 1e8 and high / size < 4.2e9 for size in _EPOCH_UNITS):
        return "epoch" if named or not words else "number"
    if (unit == "year" and low >= 1000 and high < 3000) or (
        unit == "" and low >= 1600 and high <= 2200 and (named or not words)
    ):
        return "year"
    dated = {"date", "datum", "datetime", "timestamp"} & set(words)
    return "excel" if dated and low > 10_000 and high < 70_000 else "number"


def _in_days(numbers: Floats) -> bool:
    """Whether the steps are those of hours or minutes, or of months, counted in days."""
    gaps = np.abs(np.diff(numbers[:200]))
    if set(gaps.tolist()) - {28.0, 29.0} == {30.0, 31.0}:
        return True
    per_day = 1 / gaps.mean()
    return any(abs(per_day / count - 1) < 1e-3 for count in (24, 48, 96, 144, 288, 1440))


def _checked(stamps: Floats) -> Floats:
    stamps = np.where((stamps > -6.2e10) & (stamps < 2.5e11), stamps, np.nan)
    if np.isnan(stamps).all():
        raise ReadError("Its times are not dates of that kind. Choose another with --time-kind.")
    return stamps


def _rounded(stamps: Floats) -> Floats:
    """Fractions of a day or year come cut short; they mean the round time that they are near."""
    distinct = np.unique(stamps[~np.isnan(stamps)])
    if len(distinct) < 2:
        return stamps
    for size in DAY, 3600.0, 60.0, 1.0:
        if (
            usual_gap(distinct) >= 0.9 * size
            and np.abs(distinct / size - np.round(distinct / size)).max() < 0.2
        ):
            return np.round(stamps / size) * size
    return np.round(stamps, 3)


def _years(years: Floats) -> Floats:
    """1960.25 is April 1960, as is 1960.292, its middle. Other fractions are of the year's days."""
    known = ~np.isnan(years)
    stamps = np.full(len(years), np.nan)
    months = (years[known] - 1970) * 12
    if not known.any():
        return stamps
    hundredths = years[known] % 1 * 100
    written = set(np.round(hundredths, 6).tolist())
    if written == set(range(1, 13)):  # 1960.04 for April
        months = months // 12 * 12 + np.round(hundredths) - 1
    elif written == {3, 6, 9, 12}:  # 1960.06 for the quarter that ends in June
        months = months // 12 * 12 + np.round(hundredths) - 3
    elif written == {10, 20, 30, 40} and np.ptp(months) > 12:  # 1960.2 for the second quarter
        months = months // 12 * 12 + 3 * np.round(hundredths / 10 - 1)
    distinct = np.unique(months)
    gap = round(usual_gap(distinct)) if len(distinct) > 1 else 12
    for shift in (0.0, gap / 2, 0.5) if gap else ():
        whole = np.round(months - shift).astype(np.int64)
        if np.abs(months - shift - whole).max() < 0.12 and (
            shift in (0, 0.5) or not (whole % gap).any()
        ):
            stamps[known] = month_starts(whole)
            return stamps
    january = months.astype(float) // 12 * 12
    start, end = (month_starts(january.astype(np.int64) + more) for more in (0, 12))
    stamps[known] = start + (months - january) / 12 * (end - start)
    days = np.floor(stamps / DAY + 0.25) * DAY
    daily = len(np.unique(days[known])) == len(distinct)
    return days if daily else _rounded(stamps)
