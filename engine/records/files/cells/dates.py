"""Dates, times of day, named periods and ranges, as text."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.records.clocks import month_starts, weekdays_of
from engine.records.files.cells.shapes import Cells, Shapes
from engine.records.words import ZONE_HOURS, month_named
from engine.records.zones import DAY

# Patterns match shapes, in which every digit is 9. Parts a, b and c are a day, a month and a year
# in an order that the whole column settles.
_NAME = r"(?P<name>[^\W\d_]{3,11})\.?"
_YEAR, _ANY_YEAR, _DAY = r"(?P<year>9999)", r"(?P<year>9999|99)", r"(?P<day>99?)(?:st|nd|rd|th|\.)?"
_JOIN = r"(?:[-/.,:_' ]{0,2}| de )"
_QUARTER = r"(?:Q|Qtr|Quarter|Quartal|K|KW(?=99$)|T|Trim)\.? ?-?9??(?P<quarter>9)"
_TO_NAME = r"\s?(?:[-–]|to)\s?(?P<last>[^\W\d_]{3,11})\.?"
# The first of three months, where 0 is the December before: quarters, and seasons such as DJF.
_RUNS = {"i": 1, "ii": 4, "iii": 7, "iv": 10} | {"djfmamjjasondj"[m : m + 3]: m for m in range(12)}
_DAYS = (
    rf"{_YEAR}(?P<mark>[-/. _])\s?(?P<month>99?)(?P=mark)\s?(?P<day>99?)\.?",
    rf"{_YEAR}(?P<month>99)(?P<day>99)",
    rf"{_YEAR}[M年](?P<month>99?)[D月](?P<day>99?)日?",
    r"(?P<a>99?)(?P<mark>[-/. ])\s?(?P<b>99?)(?P=mark)\s?(?P<c>9999|99)",
    rf"{_DAY}{_JOIN}{_NAME}{_JOIN}{_ANY_YEAR}",
    rf"{_NAME}{_JOIN}{_DAY}[-/, ]+{_ANY_YEAR}",
    rf"{_YEAR}{_JOIN}{_NAME}{_JOIN}{_DAY}",
    rf"{_YEAR}(?:-|\sD)(?P<yearday>999|(?<=D)99?)",
)
_PERIODS = (
    rf"{_YEAR}(?:[-/:]|[-: ]?MM?|年)(?P<month>99?)月?",
    rf"(?P<month>99?)[-/]{_YEAR}",
    rf"M(?P<month>99?){_JOIN}{_YEAR}",
    rf"{_YEAR}{_JOIN}(?P<run>{'|'.join(_RUNS)})",
    rf"{_YEAR}{_JOIN}{_NAME}(?:{_TO_NAME})?",
    rf"{_NAME}{_TO_NAME}{_JOIN}{_YEAR}",
    rf"{_NAME}{_JOIN}{_ANY_YEAR}",
    rf"{_YEAR}{_JOIN}{_QUARTER}",
    rf"{_QUARTER}[-/.' ]+{_ANY_YEAR}",
    rf"(?P<quarter>9)(?:st|nd|rd|th|\.)? ?(?:Q|Qtr|Quarter|Quartal|T){_JOIN}{_ANY_YEAR}",
    rf"{_YEAR}{_JOIN}(?P<quarter>9)(?:st|nd|rd|th|\.)? ?(?:Q|Qtr|Quarter|Quartal)",
    rf"{_YEAR}{_JOIN}[HS](?P<half>9)",
    rf"[HS](?P<half>9)[-/ ]{_YEAR}",
    rf"{_YEAR}{_JOIN}(?:W|Wk|Week|U) ?(?P<week>99?)",
    rf"(?:W|Wk|Week|KW) ?(?P<week>99?)[-/, ]+{_YEAR}",
    rf"(?:YR|Y|X|FY|CY)? ?{_YEAR}(?:JJ99|年| ?\[YR9999\])?",
    rf"(?:FY ?)?{_YEAR}[-/–]9999",
)
_ZONE = (
    r"(?:\s?\(?(?P<zone>[A-Z]{1,4})?\s?"
    r"(?:(?P<sign>[+-])(?P<east>99?):?(?P<minutes>99)?)?\)?)"
    r"(?(sign)(?:\s?[(\[]?[a-z][a-z/_ ]+[)\]]?)?)"  # the zone's name adds nothing to its offset
)
_CLOCK = (
    r"(?P<hour>99?)(?:(?:[:h]|\.(?=99\.99)|(?<=[T:_ -]99)(?=99))(?P<minute>99)"
    r"(?:[:.]?(?P<second>99)(?:[.,:](?P<fraction>9{1,9}))?)?|(?=\s?[ap]\.?m)|(?<=T99)|(?<=T9))"
    r"(?:\s?(?P<noon>[ap])(?:\.?m\.?|$)|\s?Uhr)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?:mo|di|mi|do|fr|sa|so)\.?,? )?"
_WEEK = (
    r"(?:(?P<opens>w/?[cb]|week (?:commencing|beginning|starting|of))|"
    r"(?P<closes>w/?e|week end(?:ing|ed))):? "
)
_FOOTNOTE = r"(?:\s?\*+|\s?[(\[][a-z]{1,12}\.?[)\]]|\s[pre])?"
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        *(rf"{_WEEKDAY}{day}(?:(?:[T_:-]|,?\s+(?:at )?|,){_CLOCK}{_ZONE}|Z)?" for day in _DAYS),
        *(_WEEK + _WEEKDAY + day for day in _DAYS),
        *(period + _FOOTNOTE for period in _PERIODS),
        rf"{_WEEKDAY}{_NAME}\s+{_DAY}\s{_CLOCK}{_ZONE}\s{_YEAR}",
        rf"{_CLOCK},?\s{_DAYS[3]}",
    )
]
_CLOCK_ALONE = re.compile(rf"{_CLOCK}{_ZONE}", re.IGNORECASE)
_RANGE = re.compile(r"\s?(?:[-–—/]|to|bis|au)\s?")
PACKED = r"(1[6-9]|2[01])\d\d(0[1-9]|1[0-2])(([0-2]\d|3[01])(([01]\d|2[0-4])([0-5]\d){0,2})?)?"
ELAPSED = (
    r"(?:(?P<days>\d+) ?d(?:ays?)?,? )?(?:(?P<hours>\d+):)?"
    r"(?P<left>\d+):(?P<right>\d\d(?:[.,]\d+)?)"
)
PIVOT = 45  # two-digit years up to this are 20xx
_NUMBERS = (
    *("year", "half", "quarter", "month", "week", "yearday", "day", "a", "b", "c"),
    *("hour", "minute", "second", "fraction", "east", "minutes"),
)


@dataclass(frozen=True)
class Form:
    """Where a shape keeps each part (byte offsets), and the parts that its letters spell."""

    spans: dict[str, tuple[int, int]]
    month: int | None
    noon: str
    sign: int
    zone: float | None  # seconds east, to which a written offset adds
    months: int = 1  # that it runs for, from `month`
    week: int | None = None  # the day's place, from 0, in the week that it stands for


def _form(match: re.Match[str] | None) -> Form | None:
    if not match:
        return None
    found = {name: text for name, text in match.groupdict().items() if text}
    month = month_named(found["name"]) if "name" in found else None
    hours = ZONE_HOURS.get(found["zone"].upper()) if "zone" in found else None
    last, months = month_named(found["last"]) if "last" in found else month, 1
    if "run" in found:
        month, months = _RUNS[found["run"].lower()], 3
    elif month and last:  # the year is that of the last month
        months = (last - month) % 12 + 1
        month = last - months + 1
    elif "name" in found:
        return None
    spans = {
        name: (start := len(match.string[: match.start(name)].encode()), start + len(found[name]))
        for name in _NUMBERS
        if name in found
    }
    zone = 0.0 if "sign" in found else None if hours is None else 3600.0 * hours
    sign = -1 if found.get("sign") == "-" else 1
    week = 0 if "opens" in found else 6 if "closes" in found else None
    return Form(spans, month, found.get("noon", "").lower(), sign, zone, months, week)


def _single(shape: str, start: int, end: int) -> Form | None:
    forms = (_form(pattern.fullmatch(shape, start, end)) for pattern in _PATTERNS)
    return next(filter(None, forms), None)


@lru_cache(maxsize=8192)
def forms_of(shape: str) -> tuple[Form, ...]:
    """One form for a time, two for a range, none for anything else."""
    if "9" not in shape or len(shape) > 100:
        return ()
    ranges = []
    for cut in _RANGE.finditer(shape):
        if first := _single(shape, 0, cut.start()):
            last = _single(shape, cut.end(), len(shape))
            if last and last.spans.keys() == first.spans.keys() and len(first.spans) > 1:
                return first, last
            if cut[0] != cut[0].strip() and "hour" in first.spans and "east" not in first.spans:
                last = _form(_CLOCK_ALONE.fullmatch(shape, cut.end()))
                ranges += [(first, _on_day_of(first, last))] if last else []
    form = _single(shape, 0, len(shape))
    return ranges[0] if ranges else (form,) if form else ()


def _on_day_of(first: Form, clock: Form) -> Form:
    day = {part: span for part, span in first.spans.items() if part in _NUMBERS[:10]}
    return Form(day | clock.spans, first.month, clock.noon, clock.sign, clock.zone)


def is_clock(shape: str) -> bool:
    """Whether the shape is a time of day, or a range of them, with no date."""
    return all(_CLOCK_ALONE.fullmatch(half) for half in re.split(r"\s[-–]\s", shape, maxsplit=1))


@dataclass(frozen=True)
class Dates:
    """Wall-clock seconds; NaN where a cell is no date."""

    starts: Floats
    ends: Floats  # NaN unless the cell names a period or a range
    offsets: Floats  # seconds east of UTC, NaN unless the cell gives a zone
    short_years: Bools
    ordered: Bools  # the cell's day and month could be swapped
    ranges: Bools


def parse_dates(cells: Cells, order: str, pivot: int) -> Dates:
    """Read with this order of day, month and year. Two-digit years up to `pivot` are 20xx."""
    shapes, count = Shapes(cells), len(cells)
    starts, ends, offsets = (np.full(count, np.nan) for _ in range(3))
    short, ordered, ranges = (np.zeros(count, bool) for _ in range(3))
    for shape, rows in shapes.groups():
        for index, form in enumerate(forms_of(shape)):
            spans = dict(form.spans)
            if "a" in spans:
                ordered[rows] = True
                names = {"d": "day", "m": "month", "y": "year"}
                spans |= {names[part]: spans.pop(at) for part, at in zip(order, "abc", strict=True)}
            parts = {name: shapes.digits(rows, *span) for name, span in spans.items()}
            if spans["year"][1] - spans["year"][0] < 4:
                short[rows] = True
                parts["year"] += np.where(parts["year"] <= pivot, 2000, 1900)
            if form.month is not None:
                parts["year"] += (form.month - 1) // 12
                parts["month"] = np.full(len(rows), (form.month - 1) % 12 + 1)
            start, end = period_of(parts, form.months)
            if form.week is not None:
                start, end = start - form.week * DAY, start + (7 - form.week) * DAY
            if "hour" in parts:
                places = spans["fraction"][1] - spans["fraction"][0] if "fraction" in spans else 0
                start += _time_of_day(parts, form.noon, places)
            if index:
                ends[rows], ranges[rows] = np.where(np.isnan(end), start, end), True
                continue
            starts[rows], ends[rows] = start, end
            if form.zone is not None:
                written = 3600 * parts.get("east", 0) + 60 * parts.get("minutes", 0)
                offsets[rows] = form.zone + form.sign * written
    return Dates(starts, ends, offsets, short, ordered, ranges)


def period_of(parts: dict[str, Ints], run: int = 1) -> tuple[Floats, Floats]:
    """The start of the day or the named period, and the end of the latter."""
    months, none = (parts["year"] - 1970) * 12, np.full(len(parts["year"]), np.nan)
    valid, length = parts["year"] > 0, 12
    for name, size in ("half", 6), ("quarter", 3), ("month", 1):
        if name in parts:
            valid &= (parts[name] >= 1) & (parts[name] <= 12 // size)
            months, length = months + (parts[name] - 1) * size, size * run
    first = int(months.min())
    calendar = month_starts(np.arange(first, months.max() + 13))
    start, end = calendar[months - first], calendar[months - first + length]
    if "week" in parts:  # ISO 8601: week 1 holds 4 January, and a week's Thursday is in its year
        fourth = start + 3 * DAY
        start = fourth + (7 * (parts["week"] - 1) - weekdays_of(fourth)) * DAY
        valid &= (parts["week"] >= 1) & (start + 3 * DAY < end)
        end = start + 7 * DAY
    elif (day := parts.get("day", parts.get("yearday"))) is not None:
        start = start + (day - 1) * DAY
        valid &= (day >= 1) & (start < end)
        end = none
    return np.where(valid, start, np.nan), end


def _time_of_day(parts: dict[str, Ints], noon: str, places: int) -> Floats:
    hour, minute, second = parts["hour"], parts.get("minute", 0), parts.get("second", 0)
    valid = (hour <= 24) & (minute < 60) & (second <= 60)
    if noon:
        hour = np.where(hour > 12, hour, hour % 12 + 12 * (noon == "p"))
    seconds = 3600 * hour + 60 * minute + second + parts.get("fraction", 0) / 10**places
    return np.where(valid, seconds, np.nan)
