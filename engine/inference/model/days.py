"""Kinds of day in a country: its public holidays, the days round them, and Christmas week.

A day is a count from 1 January 1970 on the wall clock.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Bools, Floats, Ints
from engine.errors import MultirateError
from engine.records.clocks import SECONDS, weekdays_of
from engine.records.grid import Grid
from engine.records.zones import DAY, wall_clock

KINDS = (
    "holiday",
    "holiday on a weekend",
    "weekend beside a holiday",
    "day before",
    "day after",
    "bridge day",
    "Christmas week",
    "weekend of Christmas week",
    "Christmas Eve",
    "Christmas Day",
    "New Year's Eve",
    "days before Christmas",
    "days after New Year",
)
_FEWEST_REGIONS = 0.08  # a holiday that a smaller share of a country's regions keep is left out
_YEARS = range(1800, 2101)  # the package's rules end there
_DAILY_HARMONICS = 3
_EPOCH = date(1970, 1, 1).toordinal()
_AUSTRALIAN_ZONES = {
    "Adelaide": "SA",
    "Brisbane": "QLD",
    "Darwin": "NT",
    "Hobart": "TAS",
    "Melbourne": "VIC",
    "Perth": "WA",
    "Sydney": "NSW",
}


@dataclass(frozen=True)
class Days:
    """Of consecutive days. A holiday of some of the regions counts as that share of one."""

    kinds: Floats  # (days, KINDS)
    names: list[str]  # of the holiday, or blank

    def kind(self, name: str) -> Floats:
        return self.kinds[:, KINDS.index(name)]


@dataclass(frozen=True)
class Country:
    code: str
    region: str | None
    regions: tuple[str, ...]
    weekend: tuple[int, ...]  # Monday is 0
    language: str | None  # stated, or the computer's own would name the holidays

    @property
    def rest_day(self) -> int:
        return max(self.weekend, default=6)

    def days(self, first: int, last: int) -> Days:
        days = np.arange(first - 3, last + 4)
        years = days[[0, -1]].astype("datetime64[D]").astype("datetime64[Y]").astype(int) + 1970
        off, names, christmas = np.zeros(len(days)), [""] * len(days), False
        for year in range(max(years[0], _YEARS.start), min(years[1] + 1, _YEARS.stop)):
            kept = _holidays(self, year)
            christmas |= date(year, 12, 25) in kept
            for when, (name, share) in kept.items():
                if 0 <= (place := when.toordinal() - _EPOCH - days[0]) < len(days):
                    off[place], names[place] = share, name
        weekend = np.isin(weekdays_of(DAY * days.astype(float)), self.weekend)
        return Days(_kinds(days, off, weekend, christmas)[3:-3], names[3:-3])


@cache
def country_named(text: str) -> Country:
    """From an ISO code with or without a region: "DE", "AU-VIC"."""
    import holidays

    code, _, wanted = (part.strip() for part in text.upper().partition("-"))
    try:
        rules = holidays.country_holidays(code)
    except NotImplementedError:
        raise MultirateError(
            f"No holidays are known for “{text}”. Give a country's ISO code, such as DE, or a "
            "country and a region, such as AU-VIC."
        ) from None
    regions = tuple(rules.subdivisions)
    region = next((name for name in regions if name.upper() == wanted), None)
    if wanted and not region:
        known = f"Its regions are {', '.join(regions)}" if regions else "It has none"
        raise MultirateError(f"{code} has no region “{wanted}”. {known}.")
    language = "en_US" if "en_US" in rules.supported_languages else rules.default_language
    return Country(code, region, regions, tuple(sorted(rules.weekend)), language)


@cache
def countries() -> dict[str, str]:
    """The name of each country whose holidays are known, by its code."""
    from holidays.registry import COUNTRIES

    return {
        code: re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) for name, code, *_ in COUNTRIES.values()
    }


def regions(code: str) -> dict[str, str]:
    """The name of each of a country's regions, by its code."""
    import holidays

    country = country_named(code)
    aliases = holidays.country_holidays(country.code).get_subdivision_aliases()
    return {region: max(aliases[region], key=len, default=region) for region in country.regions}


def proposed_country(zone: str) -> str:
    """The country that a time zone lies in, as `holidays=` takes it; or blank."""
    table = files("tzdata").joinpath("zoneinfo", "zone.tab").read_text(encoding="utf-8")
    found = re.search(rf"^(\w\w)\t\S+\t{re.escape(zone)}(\t|$)", table, re.MULTILINE)
    if not found or found[1] not in countries():
        return ""
    region = _AUSTRALIAN_ZONES.get(zone.removeprefix("Australia/"))
    return f"{found[1]}-{region}" if region else found[1]


def walls(grid: Grid, steps: ArrayLike) -> Floats:
    """The wall clock at these steps."""
    return wall_clock(grid.stamps(steps), grid.zone)


def over_days(grid: Grid, steps: Ints, daily: Callable[[int, int], Floats]) -> Floats:
    """The mean over each step of columns that are given for a range of days."""
    if grid.seconds <= SECONDS["business day"]:
        days = np.floor(walls(grid, steps + 0.5) / DAY).astype(np.int64)
        first, last = (int(days.min()), int(days.max())) if len(days) else (0, 0)
        return np.asarray(daily(first, last)[days - first])
    starts, ends = (np.round(walls(grid, s) / DAY).astype(np.int64) for s in (steps, steps + 1))
    first, last = (int(starts.min()), int(ends.max())) if len(steps) else (0, 0)
    sums = np.cumsum(np.pad(daily(first, last), ((1, 0), (0, 0))), axis=0)
    return np.asarray((sums[ends - first] - sums[starts - first]) / (ends - starts)[:, None])


def daily_waves(grid: Grid, steps: Ints) -> Floats:
    """The harmonics of the day that the grid resolves."""
    orders = np.arange(1, min(_DAILY_HARMONICS, int(DAY / grid.seconds / 2)) + 1)
    angles = 2 * np.pi * (walls(grid, steps + 0.5) / DAY % 1)[:, None] * orders
    return np.hstack([np.cos(angles), np.sin(angles)])


@lru_cache(maxsize=1024)
def _holidays(country: Country, year: int) -> dict[date, tuple[str, float]]:
    """Each holiday's name, and the share of the regions that keep it."""
    import holidays

    regions = (country.region,) if country.region or not country.regions else country.regions
    counts: Counter[date] = Counter()
    names: dict[date, str] = {}
    for region in dict.fromkeys((country.region, *regions)):
        kept = holidays.country_holidays(
            country.code, subdiv=region, years=year, language=country.language
        )
        # The country's own list counts for all of its regions.
        counts.update(dict.fromkeys(kept, len(regions) if region == country.region else 1))
        names = {day: re.split(r" \(|; ", name)[0] for day, name in kept.items()} | names
    shares = {day: min(1.0, count / len(regions)) for day, count in counts.items()}
    return {day: (names[day], share) for day, share in shares.items() if share >= _FEWEST_REGIONS}


def _kinds(days: Ints, off: Floats, weekend: Bools, christmas: bool) -> Floats:
    """The three days at each end are not right, for want of their neighbours."""
    dates = days.astype("datetime64[D]")
    nearest_year = (dates + np.timedelta64(183, "D")).astype("datetime64[Y]")
    since_new_year = (dates - nearest_year).astype(int)

    def within(first: int, last: int) -> Floats:
        return np.asarray(christmas * ((first <= since_new_year) & (since_new_year <= last)), float)

    week, holiday = within(-8, 0), off * ~weekend
    working, free = (1 - off) * ~weekend, np.maximum(off, weekend)
    plain = working * (1 - week)
    before, after = np.roll(holiday, -1), np.roll(holiday, 1)
    bridge = np.maximum(before * np.roll(free, 1), after * np.roll(free, -1))
    near = np.max([np.roll(holiday, shift) for shift in (-2, -1, 1, 2)], axis=0)
    return np.column_stack(
        [
            holiday,
            off * weekend,
            near * weekend * (1 - week),
            plain * before,
            plain * after,
            plain * bridge,
            working * week,
            weekend * week,
            within(-8, -8),
            within(-7, -7),
            within(-1, -1),
            plain * within(-11, -9) * (since_new_year + 12) / 3,
            plain * within(1, 5) * (6 - since_new_year) / 5,
        ]
    )
