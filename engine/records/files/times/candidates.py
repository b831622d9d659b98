"""The sets of columns that could give the time, with the part that each column plays."""

import re
from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats
from engine.records.files.cells.dates import PACKED, forms_of
from engine.records.files.cells.numbers import Decimal, parse_numbers
from engine.records.files.cells.shapes import cells_of, shape_of
from engine.records.files.cells.sorts import Sort
from engine.records.files.layout.tables import Table
from engine.records.words import (
    END_WORDS,
    PARTS,
    START_WORDS,
    ZONE_HOURS,
    is_key_name,
    names_time,
    part_named,
    word_set,
    words_in,
)

Roles = dict[str, int]  # a key of PARTS, or date, period, clock, zone, end, end clock, number

_EXTREMES = word_set("max min maximum minimum peak gust sunrise")
_PACKED_PERIOD = r"(1[6-9]|20)\d\d([1-4]|[1-4]\d|5[0-3])|(0\d|1[0-2])\.(19|20)\d\d"
_TIMES_OF_DAY = word_set("time hhmm hhmmss hrmn zeit uhrzeit tijd tid")
_AXES = word_set("x n i index step depth sample elapsed distance id row")
_RANGES = {"month": 12, "day": 31, "hour": 24, "minute": 59, "second": 60}
_FOLLOWERS = {
    "year": ("month", "quarter", "half", "week", "yearday", "day"),
    "month": ("day",),
    "period": ("day",),
    "day": ("hour",),
    "yearday": ("hour",),
    "date": ("hour", "day"),
    "hour": ("minute",),
    "minute": ("second",),
}


class Finder:
    def __init__(self, table: Table, columns: list[int], decimal: Decimal, forced: bool) -> None:
        self.table, self.columns, self.decimal, self.forced = table, columns, decimal, forced

    def candidates(self) -> Iterator[Roles]:
        table, numeric = self.table, self._of(Sort.NUMBER)
        for column in self._starts(self._of(Sort.DATE)[:8]):
            if are_split_years(table.samples[column]):
                yield self._extended({"year": column}, "year")
            else:
                yield self._with_end(self._extended({"date": column}, "date"))
        for column in numeric[:40]:
            named, numbers = bool(self._part(column, ("year",))), self._numbers(column)
            if self._is_packed_date(column):
                if not self._starts([column], numeric):
                    continue
                yield self._with_end(self._extended({"date": column}, "date"))
            elif _whole(numbers, 0, 9999) if named else _whole(numbers, 1600, 2200):
                roles = self._extended({"year": column}, "year")
                roles = roles if len(roles) > 1 else self._year_last(column)
                if len(roles) > 1:
                    unnamed = not table.names[column] and column in numeric[:4]
                    likely = named or unnamed or self.forced or self._repeats(column)
                else:
                    likely = float(numbers.min()) >= 1000 and (named or self._may_be_years(column))
                if likely:
                    yield roles
        for column in self._of(Sort.CLOCK)[:1]:
            yield {"clock": column}
        others = len(numeric) > 1
        for column in numeric if others or self.forced else ():
            name = table.names[column]
            named = names_time(name) and not self._part(column, ("month", "quarter", "week", "day"))
            order = _in_order(self._numbers(column), strictly=True) > 0.9
            if (
                self.forced
                or (named and (order or self._repeats(column)))
                or (column == numeric[0] and order and (self._even(column) or _is_axis(name)))
            ):
                clocks = [c for c in self._of(Sort.CLOCK) if c == column + 1]
                days = clocks and _whole(self._numbers(column), 10_000, 70_000)
                yield {"number": column} | ({"clock": clocks[0]} if days else {})

    def _of(self, sort: Sort) -> list[int]:
        return [column for column in self.columns if self.table.sorts[column] == sort]

    def _says(self, column: int, words: frozenset[str]) -> bool:
        return bool(words & set(words_in(self.table.names[column])))

    def _starts(self, columns: list[int], among: list[int] | None = None) -> list[int]:
        """The columns, less any that is called an end and has a start of its own sort nearby."""
        opening = [c for c in among or columns if self._says(c, START_WORDS)]
        sorts = self.table.sorts
        return [
            column
            for column in columns
            if not self._says(column, END_WORDS)
            or not any(0 < abs(c - column) <= 3 and sorts[c] == sorts[column] for c in opening)
        ]

    def _numbers(self, column: int) -> Floats:
        numbers = parse_numbers(cells_of(self.table.samples[column]), self.decimal)
        return numbers[~np.isnan(numbers)]

    def _part(self, column: int, parts: tuple[str, ...]) -> str | None:
        labels = [self.table.names[column], *self.table.remarks[column][:1]]
        return next(filter(None, (part_named(label, parts) for label in labels)), None)

    def _repeats(self, column: int) -> bool:
        """Whether the numbers are in order within a long table, which repeats them."""
        numbers = self._numbers(column)
        return len(set(numbers)) > 1 and _in_order(numbers) > 0.75

    def _even(self, column: int) -> bool:
        steps = np.diff(self._numbers(column)[:100])
        return bool(np.isclose(steps, np.median(steps), rtol=0.1).mean() >= 0.5)

    def _may_be_years(self, column: int) -> bool:
        name = self.table.names[column]
        if self.forced:
            return True
        if len(self._of(Sort.NUMBER)) < 2 or not self._repeats(column) or "(" in name:
            return False
        return names_time(name) or (
            column == self._of(Sort.NUMBER)[0] and not self._says(column, _AXES)
        )

    def _is_packed_date(self, column: int) -> bool:
        """20240131, 202401 or 202401311200; under a fitting name, also weeks and quarters."""
        cells = [cell for cell in self.table.samples[column] if cell]
        named = names_time(self.table.names[column]) or self.forced
        packed = PACKED + (f"|{_PACKED_PERIOD}" if named else "")
        if named and is_short_date(cells):
            return True
        if (
            len(set(cells)) < 2 - named
            or np.mean([bool(re.fullmatch(packed, c)) for c in cells]) < 0.97
        ):
            return False
        return named or self._repeats(column)

    def _year_last(self, year: int) -> Roles:
        """Unnamed columns before a year: the one that changes more often is the day."""
        before = [c for c in (year - 1, year - 2) if c in self._of(Sort.NUMBER)]
        small = [c for c in before if _whole(self._numbers(c), 1, 31) and not self.table.names[c]]
        small.sort(key=lambda column: np.count_nonzero(np.diff(self._numbers(column))))
        roles = {"year": year, **dict(zip(("month", "day"), small, strict=False))}
        fitting = year - 1 in small and _whole(self._numbers(small[0]), 1, 12)
        return roles if fitting and self._clashes({"year": year}) else {"year": year}

    def _extended(self, roles: Roles, last: str) -> Roles:
        """The roles with the columns that give the finer parts of the same time."""
        table = self.table
        first = next(iter(roles.values()))
        free = sorted(
            set(self.columns) - set(roles.values()), key=lambda c: (c < first, abs(c - first))
        )
        has_clock = "date" in roles and any(
            re.search(r"\d[:T]\d|^\d{10}", cell) for cell in table.samples[first][:50]
        )
        timeless = has_clock and all(
            re.search(r"[ T]0?0:00(:00)?(\.0+)?Z?$", cell) for cell in table.samples[first] if cell
        )
        if last in ("date", "day", "yearday") and (not has_clock or timeless):
            clocks = [c for c in free if table.sorts[c] == Sort.CLOCK and self._is_stamp(c, roles)]
            if clocks:
                opening = [c for c in self._of(Sort.CLOCK) if self._says(c, START_WORDS)]
                return self._zoned(roles | {"clock": (self._starts(clocks, free) or opening)[0]})
        if has_clock and not timeless:
            return self._zoned(roles)
        for column in free[:12]:
            if last == "year" and self._is_period(column):
                return self._extended(roles | {"period": column}, "period")
            if table.sorts[column] == Sort.NUMBER and (part := self._follower(column, roles, last)):
                return self._extended(roles | {part: column}, part)
        return self._zoned(roles)

    def _is_period(self, column: int) -> bool:
        """Whether the cells name parts of a year: March, Q2, IV or DJF."""
        if self.table.sorts[column] != Sort.TEXT:
            return self.table.sorts[column] == Sort.PERIOD
        cells = set(self.table.samples[column]) - {""}
        named = [cell for cell in cells if len(cell) > 1 and forms_of(shape_of(f"2000 {cell}"))]
        return len(named) >= max(3, 0.7 * len(cells))

    def _is_stamp(self, column: int, roles: Roles) -> bool:
        """Whether a time of day belongs to the date, unlike the time of the day's highest gust."""
        name = self.table.names[column]
        about = set(words_in(name)) & _EXTREMES
        near = any(abs(column - c) == 1 or c == self.table.captions for c in roles.values())
        return not about and (near or self.forced or words_in(name) in (["time"], ["hour"]))

    def _follower(self, column: int, roles: Roles, last: str) -> str | None:
        table, numbers, name = self.table, self._numbers(column), self.table.names[column]
        parts = _FOLLOWERS.get(last, ())
        part = self._part(column, parts)
        if "hour" in parts and self._is_interval(column):
            return "interval"
        if part is None and parts and column == roles[last] + 1 and len(numbers) > 1:
            cycling = words_in(name) in ([], ["period"], ["periode"]) or self.forced
            cycling |= (
                last == "year"
                and not (is_key_name(name) or "id" in words_in(name))
                and _counts_months(numbers)
            )
            if cycling and (self.forced or column < max(self._of(Sort.NUMBER))):
                part = self._unnamed(column, roles, last)
            elif "hour" in parts and _TIMES_OF_DAY & set(words_in(name)) and self._clashes(roles):
                part = "hour"
        if part == "day" and last == "year":
            part = "yearday" if numbers.max(initial=0) > 31 else None
        if part == "day" and last == "date" and not _are_months(table.samples[roles[last]]):
            return None
        limits = {**_RANGES, "hour": 240000, "quarter": 4, "half": 2, "week": 53, "yearday": 366}
        if part in ("minute", "second") and not self._clashes(roles):
            return None  # a column called Min is as likely to be a minimum
        if part in ("hour", "second", "yearday"):
            numbers = np.floor(numbers)
        return part if part and _whole(numbers, 0, limits[part] + (part == "month")) else None

    def _is_interval(self, column: int) -> bool:
        """Whether the column numbers the hours, half-hours or the like of each day from 1."""
        numbers = parse_numbers(self.table.columns[column][:5000], self.decimal)
        named = self._part(column, ("hour", "interval")) or self.forced
        minutes = any(self._part(other, ("minute",)) for other in self.columns)
        if not named or minutes or not _whole(numbers := numbers[~np.isnan(numbers)], 1, 300):
            return False
        count = intervals_in_day(numbers)
        return bool(numbers.min() == 1 and 0 <= numbers.max() - count <= count / 24)

    def _clashes(self, roles: Roles) -> bool:
        rows = list(zip(*(self.table.samples[column] for column in roles.values()), strict=True))
        after = max(roles.values()) + 1
        constant = after < len(self.table.columns) and len(set(self.table.samples[after])) == 1
        return len(set(rows)) < len(rows) or constant

    def _unnamed(self, column: int, roles: Roles, last: str) -> str | None:
        """The part that an unnamed column plays, if the time so far repeats and it counts on."""
        numbers = self._numbers(column)
        if not self._clashes(roles) and not self.forced:
            return None
        part, top = _FOLLOWERS[last][0], numbers.max()
        if last == "year":
            years = set(self.table.samples[roles["year"]]) - {""}
            part = "yearday" if top > 53 else "week" if top > 12 else "month"
            part = "quarter" if top == 4 and len(years) > 1 else part
        ordered = _in_order(numbers[:100]) >= 0.45
        packed = part == "hour" and 100 <= top <= 2400 and (numbers % 100 < 60).all()
        return part if ordered and (packed or top <= _RANGES.get(part, top)) else None

    def _zoned(self, roles: Roles) -> Roles:
        for column in self._of(Sort.TEXT) + self._of(Sort.NUMBER):
            cells = {cell for cell in self.table.samples[column] if cell}
            offsets = all(re.fullmatch(r"(UTC|GMT)?[+-]\d\d:?[03]0", cell) for cell in cells)
            if cells and (cells <= ZONE_HOURS.keys() - {"Z", "UT"} or offsets):
                near = min(abs(column - other) for other in roles.values()) == 1
                if near and roles.keys() & {"clock", "hour", "date"}:
                    return roles | {"zone": column}
        return roles

    def _with_end(self, roles: Roles) -> Roles:
        """The roles with a second column, if there is one, that says where each period ends."""
        table = self.table
        for role, end_role in ("clock", "end clock"), ("date", "end"):
            if role not in roles:
                continue
            first = roles[role]
            for column in (first + step for step in (1, 2, -1, -2, 3, -3)):
                if column not in self.columns or table.sorts[column] != table.sorts[first]:
                    continue
                starts, ends = table.samples[first][:100], table.samples[column][:100]
                chained = len(set(starts) & set(ends)) > 0.7 * len(starts) and starts != ends
                zoned = any("utc" in words_in(table.names[c]) for c in (first, column))
                named = self._says(column, END_WORDS)
                open_to_it = not table.names[column] or any(
                    self._says(c, START_WORDS) for c in (first, column)
                )
                alike = role == "clock" or len(set(ends)) >= 0.9 * len(set(starts))
                if alike and (named or (chained and not zoned and open_to_it)):
                    roles = roles | {end_role: column}
                    break
        return roles


def are_split_years(cells: list[str]) -> bool:
    """2010/11 and 2011/12, as against years and months."""
    years = [
        re.fullmatch(r"\d\d(\d\d)[-/–](\d\d)", cell) for cell in {*cells} if cell[:1].isdigit()
    ]
    return len(years) > 1 and all(y and (int(y[1]) + 1) % 100 == int(y[2]) for y in years)


def is_short_date(cells: list[str]) -> bool:
    """240131 or 310124, as against a year and a month or week."""
    if not cells or not all(re.fullmatch(r"\d\d(0[1-9]|1[0-2])\d\d", cell) for cell in cells):
        return False
    ends = {cell[:2] for cell in cells}, {cell[4:] for cell in cells}
    return any(len(days) > 13 and max(days) <= "31" for days in ends)


def intervals_in_day(numbers: Floats) -> int:
    return min((24, 48, 96, 144, 288), key=lambda count: abs(count - np.nanmax(numbers)))


def _in_order(numbers: Floats, strictly: bool = False) -> float:
    """The share of the steps from row to row that go the usual way, up or down."""
    steps = np.diff(numbers)
    level = 0 if strictly else (steps == 0).sum()
    return float(max((steps > 0).sum(), (steps < 0).sum()) + level) / max(1, len(steps))


def _counts_months(numbers: Floats) -> bool:
    steps = np.diff(numbers[:100]) % 12
    return set(numbers.tolist()) == set(range(1, 13)) and (steps == steps[0]).mean() > 0.9


def _are_months(dates: list[str]) -> bool:
    brief = all(len(re.findall(r"\d+|[^\W\d]{3,}", date)) < 3 for date in dates)
    return brief and not dates[0][6:].isdigit()


def _whole(numbers: Floats, low: float, high: float) -> bool:
    fitting = (numbers >= low) & (numbers <= high) & (numbers % 1 == 0)
    return len(numbers) > 0 and bool(fitting.mean() > 0.97)


def _is_axis(name: str) -> bool:
    return not (words := {*words_in(name)}) or bool(words & _AXES or part_named(name, (*PARTS,)))
